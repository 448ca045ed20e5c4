use std::error::Error;

use scoped_recall::*;

async fn orders_of(scope: Scope<V0>) -> std::io::Result<Vec<String>> {
    Ok(vec![format!("Orders of {scope}")])
}

struct Orders;

impl Source for Orders {
    type Awareness = V0;
    const OFFLINE_SAFE: bool = false;

    async fn read(&self, at: &SourceRequest<V0>) -> Result<Reading, Box<dyn Error + Send + Sync>> {
        //~^ RUSTC method `read` has an incompatible type for trait
        Ok(Reading::new(orders_of(at.scope().clone()).await?))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    Contribution::recalled(contribution_id!("orders"), Orders).build().read(&alice, 0)?;
    Ok(())
}
