"""Edits the released listing as a later version might, and checks the verdict on each edit."""

import pathlib
import unittest

from compatibility import breaks

RELEASED = (pathlib.Path(__file__).resolve().parents[2] / "tests/released/public-api.txt").read_text()
STEP = "    pub fn step(&mut self, ticks: u32)\n"
INTERPOLATE = "fn interpolate(&self, to: &Self, alpha: f32) -> Self;"

# What it is, the old text, the new text.
COMPATIBLE = [
    ("a feature", "features: ggrs,", "features: default, ggrs,"),
    ("a macro argument", "arguments: manual,", "arguments: manual, sparse,"),
    ("a variant", "{ NoMatch(Entity),", "{ Hidden(Entity), NoMatch(Entity),"),
    ("a field of an extensible variant", "RolledBack { ticks: u32,", "RolledBack { to: u64, ticks: u32,"),
    ("a method", STEP, STEP + "    pub fn rewind(&mut self)\n"),
    ("an impl", "  impl Drop for App\n", "  impl Drop for App\n  impl Default for App\n"),
    ("a provided method", INTERPOLATE, INTERPOLATE + " // Provided method fn snap(&self) -> bool { ... }"),
    ("Sync", "impl !Sync for World", "impl Sync for World"),
    ("const", "pub fn step(", "pub const fn step("),
    ("a looser bound", "fn send<E: Event>", "fn send<E>"),
    ("a bound in a where clause", "fn run<S: IsSystem>(&mut self)", "fn run<S>(&mut self) where S: IsSystem,"),
    ("a renamed parameter", STEP, "    pub fn step( &mut self, how_many: u32, )\n"),
    ("a renamed type parameter", "send<E: Event>(&mut self, event: E)", "send<Sent: Event>(&mut self, event: Sent)"),
    ("a renamed hidden trait", ": Data", ": Registered"),
    ("a renamed hidden supertrait", "Term", "QueryTerm"),
    ("a renamed hidden type", "Pointers", "Columns"),
    ("an elided lifetime", "impl<'w> Commands<'w>", "impl Commands<'_>"),
    ("other private fields", "struct Delta(/* private fields */);", "struct Delta { /* private fields */ }"),
    ("a move behind a re-export", "\nstruct.Timing:", "\n.: pub use profile::Timing;\nprofile/struct.Timing:"),
]

# The item that must be named, the old text, the new text.
BREAKING = [
    ("features", "ggrs, parallel", "parallel"),
    ("attr.system", "added, changed", "added"),
    ("derive.Component", "#[component] #[checksum]", "#[component]"),
    ("prelude", "prelude: pub use crate::Timer;\n", ""),
    ("fn.in_state", "fn.in_state: pub fn in_state", "fn.is_in: pub fn is_in"),
    ("struct.App", STEP, ""),
    ("struct.App", STEP, STEP.replace("u32", "u16")),
    ("struct.App", "pub fn step(", "pub unsafe fn step("),
    ("struct.App", "impl Send for App\n", "impl !Send for App\n"),
    # `Timer` has the same method, and `Commands` has this one.
    ("struct.Stopwatch", "    pub fn unscaled(self) -> Self\n    pub fn tick(&mut self, time: &EcsTime)\n", ""),
    ("struct.ParallelCommands", "  impl ParallelCommands\n    pub fn despawn(&mut self, entity: Entity)\n", ""),
    ("struct.Local", "Send for Local<T> where T: Send,", "Send for Local<T> where T: Send + Sync,"),
    ("struct.Entity", "pub const fn to_bits", "pub fn to_bits"),
    ("struct.World", "fn send<E: Event>", "fn send<E: Event + Copy>"),
    ("struct.EventWriter", "  impl<E> EventWriter<E>", "  impl<E: Event> EventWriter<E>"),
    ("struct.AppBuilder", "transient<T: Data>", "transient<T: Component>"),
    ("struct.EndsWith", "EndsWith<S>(pub S);", "EndsWith<S>(/* private fields */);"),
    ("transform/struct.LocalTransform", "struct LocalTransform {", "struct LocalTransform { pub shear: f32,"),
    ("enum.QueryError", "SameEntity(Entity), ", ""),
    ("netplay/enum.SessionEvent", "done: u32, total: u32,", "done: u32,"),
    ("transform/trait.Lerp", INTERPOLATE, INTERPOLATE + " fn snap(&self) -> bool;"),
    ("transform/trait.Lerp", "trait Lerp: Clone", "trait Lerp: Clone + Sealed"),
    ("trait.Event", "AsEvent> + Clone + Send", "AsEvent> + Clone + Send + Sync"),
    ("trait.Checksum", "impl<T: Checksum + ?Sized> Checksum for Box<T>", "impl<T: Checksum> Checksum for Box<T>"),
]


class Compatibility(unittest.TestCase):
    def breaks_after(self, old, new):
        self.assertTrue(old in RELEASED, f"the listing has no {old!r}")
        return breaks(RELEASED, RELEASED.replace(old, new))

    def test_additions_and_names_that_no_caller_writes_pass(self):
        for change, old, new in COMPATIBLE:
            with self.subTest(change):
                self.assertEqual(self.breaks_after(old, new), [])

    def test_a_removal_or_a_narrowing_is_reported_under_its_item(self):
        for item, old, new in BREAKING:
            with self.subTest(item, new=new):
                self.assertIn(item, [line.split(": ")[0] for line in self.breaks_after(old, new)])


if __name__ == "__main__":
    unittest.main()
