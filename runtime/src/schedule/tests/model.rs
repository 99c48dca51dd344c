//! Random programs, and a naive reading of the rules of order that shares no code with the real one.

use fastrand::Rng;

/// Items `0..PHASES.len()` of every program are these.
pub const PHASES: [&str; 3] = ["FixedStep", "Physics", "Update"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    First,
    #[default]
    Plain,
    Last,
}

/// A phase, group or system. Its index is also its place in the source.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub parent: Option<usize>,
    pub is_system: bool,
    pub place: Place,
    pub before: Vec<usize>,
    pub after: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Program(pub Vec<Item>);

impl Program {
    /// Up to `groups` groups and from 2 to `systems` systems in `phases` phases, with no constraint.
    pub fn forest(rng: &mut Rng, phases: usize, groups: usize, systems: usize) -> Self {
        let groups = rng.usize(..=groups);
        let mut slots: Vec<_> =
            (0..groups + rng.usize(2..=systems)).map(|n| n + PHASES.len()).collect();
        rng.shuffle(&mut slots);
        let mut items = vec![Item::default(); PHASES.len() + slots.len()];
        let mut parents: Vec<_> = (0..phases).collect();
        for (made, &slot) in slots.iter().enumerate() {
            let place = match rng.u8(..8) {
                0 => Place::First,
                1 => Place::Last,
                _ => Place::Plain,
            };
            let parent = Some(parents[rng.usize(..parents.len())]);
            items[slot] = Item { parent, is_system: made >= groups, place, ..Item::default() };
            if made < groups {
                parents.push(slot);
            }
        }
        Self(items)
    }

    /// The indices of the groups and systems.
    pub fn declared(&self) -> std::ops::Range<usize> {
        PHASES.len()..self.0.len()
    }

    /// A copy with one more constraint between two different items, declared by either.
    pub fn with_constraint(&self, rng: &mut Rng) -> Self {
        let mut program = self.clone();
        let author = rng.usize(self.declared());
        let lowest = if rng.u8(..4) == 0 { 0 } else { PHASES.len() };
        let mut others = std::iter::repeat_with(|| rng.usize(lowest..self.0.len()));
        let target = others.find(|&other| other != author).unwrap();
        let Item { before, after, .. } = &mut program.0[author];
        if rng.bool() { before } else { after }.push(target);
        program
    }

    /// Tries as many constraints as there are items, or up to twice that, and keeps the valid ones.
    pub fn constrained(mut self, rng: &mut Rng) -> Self {
        for _ in 0..rng.usize(self.declared().len()..=2 * self.declared().len()) {
            self = Some(self.with_constraint(rng)).filter(Self::is_valid).unwrap_or(self);
        }
        self
    }

    /// Every constraint, as (earlier, later).
    pub fn constraints(&self) -> Vec<(usize, usize)> {
        let items = self.0.iter().enumerate();
        let of = |(at, item): (usize, &Item)| {
            let before = item.before.iter().map(|&later| (at, later));
            before.chain(item.after.iter().map(|&earlier| (earlier, at))).collect::<Vec<_>>()
        };
        items.flat_map(of).collect()
    }

    /// The item and all that hold it.
    pub fn holders(&self, item: usize) -> Vec<usize> {
        std::iter::successors(Some(item), |&item| self.0[item].parent).collect()
    }

    /// For each item, as bits, what must start after it has ended. A group is one block, so a
    /// constraint binds whatever holds one of its ends and not the other.
    pub fn followers(&self) -> Option<Vec<u64>> {
        let mut followers = vec![0_u64; self.0.len()];
        let phases = (1..PHASES.len()).map(|phase| (phase - 1, phase));
        for (a, b) in self.constraints().into_iter().chain(phases) {
            let (around_a, around_b) = (self.holders(a), self.holders(b));
            if around_a.contains(&b) || around_b.contains(&a) {
                return None;
            }
            for &early in around_a.iter().filter(|item| !around_b.contains(item)) {
                for &late in around_b.iter().filter(|item| !around_a.contains(item)) {
                    followers[early] |= 1 << late;
                }
            }
        }
        for via in 0..followers.len() {
            let onward = followers[via];
            followers.iter_mut().filter(|set| **set >> via & 1 == 1).for_each(|set| *set |= onward);
        }
        followers.iter().enumerate().all(|(item, set)| set >> item & 1 == 0).then_some(followers)
    }

    pub fn is_valid(&self) -> bool {
        self.followers().is_some()
    }

    /// The systems of a valid program's group or phase, in running order.
    pub fn order(&self, group: usize) -> Vec<usize> {
        let followers = self.followers().unwrap();
        let mut children: Vec<_> =
            self.declared().filter(|&n| self.0[n].parent == Some(group)).collect();
        let lasts: Vec<_> =
            children.iter().copied().filter(|&n| self.0[n].place == Place::Last).collect();
        children.sort_by_key(|&child| {
            let follows_a_last = lasts.iter().any(|&last| followers[last] >> child & 1 == 1);
            (if follows_a_last { Place::Last } else { self.0[child].place }, child)
        });
        let mut placed = Vec::new();
        for &child in &children {
            self.place(child, &children, &mut placed);
        }
        let systems = |n: usize| if self.0[n].is_system { vec![n] } else { self.order(n) };
        placed.into_iter().flat_map(systems).collect()
    }

    fn place(&self, item: usize, siblings: &[usize], placed: &mut Vec<usize>) {
        if placed.contains(&item) {
            return;
        }
        let into_item =
            self.constraints().into_iter().filter(|&(_, b)| self.holders(b).contains(&item));
        let awaited: Vec<_> = into_item.flat_map(|(a, _)| self.holders(a)).collect();
        for &other in siblings.iter().filter(|&other| *other != item && awaited.contains(other)) {
            self.place(other, siblings, placed);
        }
        placed.push(item);
    }
}
