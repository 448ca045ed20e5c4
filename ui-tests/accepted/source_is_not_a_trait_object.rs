use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    let recall = HydratedSource::new(&alice, ["Alice is vegetarian"]);
    let all = [
        Contribution::recalled(contribution_id!("recall"), recall).build(),
        Contribution::recalled(contribution_id!("faq"), StaticSource::new("…"))
            .build()
            .for_version(),
    ];
    assert_eq!(all.len(), 2);
    Ok(())
}
