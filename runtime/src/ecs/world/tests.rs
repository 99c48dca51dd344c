//! The kind of storage does not change what a snapshot or a checksum makes of a component.

use crate::ecs::data::{
    AsComponent, Checksum, Component, Data, Declaration, Descriptor, StateVTable, StorageKind,
};
use crate::ecs::world::{Snapshot, World};

/// One component, in the tables or in a sparse set.
#[derive(Clone, Debug, PartialEq)]
struct Heat<const SPARSE: bool>(u32);

impl<const SPARSE: bool> Component for Heat<SPARSE> {}

impl<const SPARSE: bool> Data for Heat<SPARSE> {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> = Descriptor {
        storage: if SPARSE { StorageKind::Sparse } else { StorageKind::Table },
        ..Descriptor::component(
            Declaration::built_in("Heat"),
            StateVTable::with_checksum(|heat: &Self, sum| heat.0.checksum(sum)),
        )
    };
}

/// The checksums at a snapshot, after some changes, and after the restore.
fn checksums_of_a_rollback<const SPARSE: bool>() -> [u64; 3] {
    let (mut world, mut snapshot) = (World::new(), Snapshot::default());
    let [warm, cold] = [world.spawn(Heat::<SPARSE>(1)), world.spawn(())];
    let spark = world.spawn_display(Heat::<SPARSE>(2));
    world.capture(&mut snapshot).unwrap();
    let before = world.checksum().unwrap();

    world.remove::<Heat<SPARSE>>(warm).unwrap();
    world.insert(cold, Heat::<SPARSE>(3)).unwrap();
    world.insert(spark, Heat::<SPARSE>(4)).unwrap();
    let changed = world.checksum().unwrap();

    world.restore(&snapshot).unwrap();
    let heats = [warm, cold, spark].map(|entity| world.get::<Heat<SPARSE>>(entity).map(|it| it.0));
    assert_eq!(heats, [Some(1), None, Some(4)]);
    [before, changed, world.checksum().unwrap()]
}

#[test]
fn a_sparse_component_is_rolled_back_and_checksummed_like_one_in_a_table() {
    let [before, changed, restored] = checksums_of_a_rollback::<true>();
    assert_eq!([before, changed, restored], checksums_of_a_rollback::<false>());
    assert!(before == restored && before != changed);
}
