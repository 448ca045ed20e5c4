//! Ranking by vectors.

use scoped_recall::{MemoryError, Query, Record, VectorError};

use crate::{holding, recalled};

fn toward(degrees: f32) -> [f32; 2] {
    [degrees.to_radians().cos(), degrees.to_radians().sin()]
}

#[tokio::test]
async fn vectors_alone_rank_by_cosine_down_to_the_minimum() {
    let angles = [90, 0, 170, 60, 10, 120];
    let here = holding(
        angles.map(|angle| Record::new(angle.to_string()).vector("m", toward(angle as f32))),
    )
    .await;
    let query = Query::new("").vector("m", [1e30, 0.0]);
    assert_eq!(recalled(&here, query.clone()).await, ["0", "10", "60", "90", "120", "170"]);
    assert_eq!(recalled(&here, query.clone().min_cosine(0.5)).await, ["0", "10", "60"]);
    assert_eq!(recalled(&here, query.min_cosine(1.0)).await, ["0"]);
}

#[tokio::test]
async fn rounding_never_puts_a_vector_under_the_minimum() {
    for size in [1, 3, 384, 768, 1536, 3072] {
        let here = holding([Record::new("flat").vector("m", vec![1.0; size])]).await;
        let query = Query::new("").vector("m", vec![1.0; size]).min_cosine(1.0);
        assert_eq!(recalled(&here, query).await, ["flat"], "of {size} values");
    }
}

#[tokio::test]
async fn keywords_and_vectors_share_one_ranking() {
    let here = holding([
        Record::new("Printer trouble").vector("m", toward(0.0)),
        Record::new("Closed 4711").vector("m", toward(90.0)),
        Record::new("Opened 4711").vector("m", toward(10.0)),
    ])
    .await;
    let query = Query::new("4711").vector("m", toward(0.0)).min_cosine(0.5);
    assert_eq!(recalled(&here, query).await, ["Opened 4711", "Closed 4711", "Printer trouble"]);
}

#[tokio::test]
async fn other_models_other_sizes_and_zeros_are_never_compared() {
    let here = holding([
        Record::new("old model").vector("old", [1.0, 0.0]),
        Record::new("longer").vector("new", [1.0, 0.0, 0.0]),
        Record::new("zeros").vector("new", [0.0, 0.0]),
    ])
    .await;
    assert_eq!(recalled(&here, Query::new("").vector("new", [1.0, 0.0])).await, [""; 0]);
    assert_eq!(recalled(&here, Query::new("model").vector("new", [1.0, 0.0])).await, ["old model"]);
}

#[tokio::test]
async fn a_replaced_vector_scores_nothing() {
    let here = holding([Record::new("before").id("x").vector("m", [1.0])]).await;
    let query = Query::new("").vector("m", [1.0]);
    assert_eq!(recalled(&here, query.clone()).await, ["before"]);
    here.remember(Record::new("after").id("x")).await.unwrap();
    assert_eq!(recalled(&here, query).await, [""; 0]);
}

#[tokio::test]
async fn an_unusable_query_vector_is_refused() {
    let query = Query::new("a").vector("m", [0.0, f32::NAN]);
    let error = holding(["a"]).await.recall(query).await.unwrap_err();
    assert!(matches!(error, MemoryError::QueryVector(VectorError::NotFinite { index: 1, .. })));
}
