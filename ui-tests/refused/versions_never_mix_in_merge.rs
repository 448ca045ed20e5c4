use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let mut recall = HydratedSource::new(scope!("acme/alice"), ["Alice is vegetarian"]);
    let policies = HydratedSource::new(scope!("org" => "acme"), ["We close at six"]);
    recall.merge(policies)?;
    //~^ RULE scope versions never share visibility
    Ok(())
}
