use super::*;

fn instant(text: &str) -> Timestamp {
    Timestamp::from_micros(text.parse::<jiff::Timestamp>().unwrap().as_microsecond())
}

/// Noon on a Wednesday.
fn clock() -> Clock {
    Clock::new(instant("2025-06-18T12:00:00Z"), 0)
}

fn period(query: &str, clock: Clock) -> Option<Period> {
    match TimePhrase::find(query, clock)?.when {
        When::During(period) | When::Bounded(period) => Some(period),
        When::Latest => None,
    }
}

#[test]
fn dates_are_read_as_people_write_them() {
    let may_8 = ("2023-05-08", "2023-05-09");
    for (query, (first, end)) in [
        ("on 8 May, 2023?", may_8),
        ("on May 8th 2023", may_8),
        ("on 8\u{a0}May\u{202f}2023", may_8),
        ("the 8th of may 2023", may_8),
        ("am 2023-05-08", may_8),
        ("at 2023-05-08T10:00:00Z", may_8),
        ("MAY 8TH,2023", may_8),
        ("the week before 8 May 2023", may_8),
        ("just before 08.05.2023", may_8),
        ("5/13/2023", ("2023-05-13", "2023-05-14")),
        ("13/5/2023", ("2023-05-13", "2023-05-14")),
        ("Sept 2023", ("2023-09-01", "2023-10-01")),
        ("in May of 2023", ("2023-05-01", "2023-06-01")),
        ("photos from 2022", ("2022-01-01", "2023-01-01")),
        ("2023-02-31", ("2023-02-28", "2023-03-01")),
        ("2023-05", ("2023-05-01", "2023-06-01")),
        ("between 3 May and 9 May 2023", ("2023-05-03", "2023-05-10")),
        ("from November to February", ("2024-11-01", "2025-03-01")),
        ("from 3 May 2020 to 9 May", ("2020-05-03", "2020-05-10")),
        ("from 28 December 2020 till 2 January", ("2020-12-28", "2021-01-03")),
        ("from 16 June to 20 June", ("2025-06-16", "2025-06-21")),
        ("since early May", ("2025-05-01", "")),
        ("before March 2025", ("", "2025-03-01")),
        ("until March 2025", ("", "2025-04-01")),
        ("after April", ("2025-05-01", "")),
        ("since 1 July", ("2024-07-01", "")),
        ("since last week", ("2025-06-09", "")),
        ("today", ("2025-06-18", "2025-06-19")),
        ("Yesterday's call", ("2025-06-17", "2025-06-18")),
        ("the day before yesterday", ("2025-06-16", "2025-06-17")),
        ("this week", ("2025-06-16", "2025-06-23")),
        ("last week", ("2025-06-09", "2025-06-16")),
        ("in the last week", ("2025-06-11", "2025-06-19")),
        ("the past 3 days", ("2025-06-15", "2025-06-19")),
        ("last weekend", ("2025-06-14", "2025-06-16")),
        ("last Wednesday", ("2025-06-11", "2025-06-12")),
        ("last month", ("2025-05-01", "2025-06-01")),
        ("two years ago", ("2023-01-01", "2024-01-01")),
    ] {
        let at = |date: &str, open| date.parse().map_or(open, |date| clock().start_of(date));
        let expected = at(first, i64::MIN)..at(end, i64::MAX);
        assert_eq!(period(query, clock()).unwrap().ranges, [expected], "{query}");
    }
}

#[test]
fn a_phrase_has_every_word_about_its_time_and_no_other() {
    for (query, phrase) in [
        ("we talked since yesterday", "since yesterday"),
        ("till last week, then", "till last week"),
        ("about last March?", "last March"),
        ("in early May", "early May"),
        ("since mid-May", "since mid-May"),
        ("shortly after 9 June", "shortly after 9 June"),
        ("the week before 9 June", "week before 9 June"),
        ("was I late yesterday", "yesterday"),
        ("was I late in May", "May"),
        ("was I late 8 May", "8 May"),
    ] {
        assert_eq!(&query[TimePhrase::find(query, clock()).unwrap().bytes], phrase);
    }
}

#[test]
fn names_and_numbers_are_no_dates() {
    for query in [
        "May I see invoice 2023?",
        "ask April about ticket 2023-4711",
        "2025-04-09.md",
        "5/8/2023",
        "the last day of the trip",
        "日本語",
    ] {
        assert!(TimePhrase::find(query, clock()).is_none(), "{query}");
    }
}

#[test]
fn a_written_date_has_a_margin_and_may_be_in_any_year() {
    let december = period("in mid-December", clock()).unwrap();
    for (time, fit) in [
        ("2020-11-29T23:59:59Z", Fit::Outside),
        ("2020-11-30T00:00:00Z", Fit::Near),
        ("2020-12-15T00:00:00Z", Fit::Inside),
        ("2024-01-03T23:59:59Z", Fit::Near),
        ("2024-01-04T00:00:00Z", Fit::Outside),
    ] {
        assert_eq!(december.fit(instant(time)).0, fit, "{time}");
    }
}

#[test]
fn no_clock_or_offset_is_out_of_range() {
    for now in [i64::MIN, i64::MAX].map(Timestamp::from_micros) {
        for clock in [i32::MIN, i32::MAX].map(|offset| Clock::new(now, offset)) {
            for query in [
                "today",
                "this year",
                "255 years ago",
                "in December",
                "after 29 Feb",
                "from May to March",
            ] {
                assert!(period(query, clock).is_some(), "{query}");
            }
        }
    }
}
