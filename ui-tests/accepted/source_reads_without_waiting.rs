use std::error::Error;

use scoped_recall::*;

async fn orders_of(scope: Scope<V0>) -> std::io::Result<Vec<String>> {
    Ok(vec![format!("Orders of {scope}")])
}

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    let orders = pollster::block_on(HydratedSource::fetch(&alice, orders_of))?;
    Contribution::recalled(contribution_id!("orders"), orders).build().read(&alice, 0)?;
    Ok(())
}
