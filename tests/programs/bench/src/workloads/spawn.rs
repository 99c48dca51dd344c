//! Filling an empty world with rows of four components.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use tickwork::glam::{Mat4, Vec3};

use crate::column::Column;
use crate::components::{Heading, Matrix, Position, Velocity, number};

pub const COUNT: usize = 10_000;

fn rows() -> impl ExactSizeIterator<Item = (Matrix, Position, Heading, Velocity)> {
    (0..std::hint::black_box(COUNT)).map(|row| {
        let position = Position(Vec3::splat(number(row)));
        (Matrix(Mat4::IDENTITY), position, Heading(Vec3::Y), Velocity(Vec3::X))
    })
}

fn checksum<W>(world: &mut W) -> Checksum
where
    W: Column<Matrix> + Column<Position> + Column<Heading> + Column<Velocity>,
{
    Checksum::of(world.column().into_iter().map(|Matrix(matrix)| matrix.to_cols_array()))
        .then(Checksum::of_vectors(world.column().into_iter().map(|Position(vector)| vector)))
        .then(Checksum::of_vectors(world.column().into_iter().map(|Heading(vector)| vector)))
        .then(Checksum::of_vectors(world.column().into_iter().map(|Velocity(vector)| vector)))
}

#[derive(Default)]
struct Arrays((Vec<Matrix>, Vec<Position>, Vec<Heading>, Vec<Velocity>));

macro_rules! impl_columns {
    ($($component:ident $field:tt),*) => {$(
        impl Column<$component> for Arrays {
            fn column(&mut self) -> Vec<$component> {
                self.0.$field.clone()
            }
        }
    )*};
}

impl_columns!(Matrix 0, Position 1, Heading 2, Velocity 3);

fn on_tickwork() -> Entry {
    Entry::fresh(
        Engine::Tickwork,
        tickwork::World::new,
        |world| _ = world.spawn_batch(rows()),
        checksum,
    )
}

/// Every engine is given an iterator of rows.
pub fn by_rows() -> Vec<Entry> {
    vec![
        on_tickwork(),
        Entry::fresh(
            Engine::Bevy,
            bevy_ecs::world::World::new,
            |world| _ = world.spawn_batch(rows()),
            checksum,
        ),
        Entry::fresh(
            Engine::Hecs,
            hecs::World::new,
            |world| _ = world.spawn_batch(rows()),
            checksum,
        ),
        Entry::fresh(
            Engine::Legion,
            legion::World::default,
            |world| _ = world.extend(rows()),
            checksum,
        ),
        Entry::fresh(
            Engine::Shipyard,
            shipyard::World::new,
            |world| _ = world.bulk_add_entity(rows()),
            checksum,
        ),
        Entry::fresh(Engine::Arrays, Arrays::default, |arrays| arrays.0.extend(rows()), checksum),
    ]
}

/// hecs and legion are given whole columns, which tickwork has no call for.
pub fn by_columns() -> Vec<Entry> {
    fn fill<C: hecs::Component>(batch: &hecs::ColumnBatchBuilder, values: impl Iterator<Item = C>) {
        let mut writer = batch.writer().expect("the batch has this column");
        values.for_each(|value| assert!(writer.push(value).is_ok()));
    }
    let on_hecs = |world: &mut hecs::World| {
        let mut kind = hecs::ColumnBatchType::new();
        kind.add_bundle::<(Matrix, Position, Heading, Velocity)>();
        let batch = kind.into_batch(COUNT.try_into().expect("it is small"));
        fill(&batch, rows().map(|row| row.0));
        fill(&batch, rows().map(|row| row.1));
        fill(&batch, rows().map(|row| row.2));
        fill(&batch, rows().map(|row| row.3));
        world.spawn_column_batch(batch.build().expect("every column is full"));
    };
    let on_legion = |world: &mut legion::World| {
        world.extend(legion::IntoSoa::into_soa(
            rows().collect::<(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>(),
        ));
    };
    vec![
        on_tickwork(),
        Entry::fresh(Engine::Hecs, hecs::World::new, on_hecs, checksum),
        Entry::fresh(Engine::Legion, legion::World::default, on_legion, checksum),
    ]
}
