//! The fields that serde may skip. `ui-tests` has those that it may not.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

#[derive(Component, Serialize, Deserialize)]
struct Route {
    #[serde(skip)]
    #[checksum(skip)]
    cached_length: f32,
    #[serde(skip)]
    unit: PhantomData<u8>,
}

/// A prefab can hold it, and no save can.
#[derive(Component, Deserialize)]
struct Fuse(#[serde(skip)] u32);

#[test]
fn a_cache_that_is_in_no_checksum_may_be_left_out_of_saves() {
    let game = || App::builder().only(module_path!()).build().unwrap();
    let (mut app, mut later) = (game(), game());
    let route = app.world_mut().spawn(Route { cached_length: 5.0, unit: PhantomData });
    later.load(&app.save().unwrap()).unwrap();
    assert_eq!(later.world().get::<Route>(route).unwrap().cached_length, 0.0);
    assert_eq!(later.checksum(), app.checksum());

    app.world_mut().spawn(Fuse(3));
    assert!(app.save().unwrap_err().to_string().contains("`Fuse`"));
}
