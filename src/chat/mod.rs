//! Messages and budgets, which both a prompt and a stored conversation need.
