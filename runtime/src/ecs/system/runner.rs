//! One system, made for one world, and how it runs on the caller's thread.
#![expect(unsafe_code, reason = "it runs a body, having checked what that relies on")]

use std::ptr::NonNull;

use super::block_copy::BlockCopy;
use super::body::Body;
use super::condition::Condition;
use super::definition::{Definition, IsSystem};
use super::error::SystemError;
use super::footprint::{Footprint, Issues, WhySerial};
use super::jobs::{FixedChunks, Jobs};
use super::param::ParamContext;
use super::param_info::{ParamInfo, ParamKind, Parameter};
use super::range::RowRange;
use super::selection::Selection;
use super::setup::Setup;
use super::signature::Signature;
use crate::ecs::access::TypeInfo;
use crate::ecs::command::Queue;
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{MissingSingleton, OwnWork, World};
use crate::order::{NodeRef, Phase};

/// The world that systems run in, and where their commands and errors go.
pub(crate) struct RunContext<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) queue: &'a mut Queue,
    on_error: &'a mut dyn FnMut(SystemError),
    /// The errors that the running system has returned so far.
    errors: Vec<String>,
}

impl<'a> RunContext<'a> {
    pub(crate) fn new(
        world: &'a mut World,
        queue: &'a mut Queue,
        on_error: &'a mut dyn FnMut(SystemError),
    ) -> Self {
        queue.begin(world);
        Self { world, queue, on_error, errors: Vec::new() }
    }

    #[inline]
    pub(super) fn pointers(&mut self) -> ParamContext {
        ParamContext { world: NonNull::from_mut(self.world), queue: NonNull::from_mut(self.queue) }
    }

    #[cold]
    fn report_errors(&mut self, system: NodeRef) {
        for message in std::mem::take(&mut self.errors) {
            self.report(system.name(), message);
        }
    }

    pub(crate) fn apply_commands(&mut self) {
        self.apply_commands_except_last(0);
    }

    pub(crate) fn apply_commands_except_last(&mut self, kept: usize) {
        let _timing = self.world.start_timing(OwnWork::Commands);
        let on_error = &mut *self.on_error;
        self.queue.apply(self.world, kept, |world, issuer, message| {
            on_error(SystemError::new(world, issuer, message));
        });
    }

    pub(crate) fn report(&mut self, system: &'static str, message: String) {
        (self.on_error)(SystemError::new(self.world, system, message));
    }
}

pub(crate) struct System {
    pub(super) node: NodeRef,
    pub(super) body: Body,
    /// `None` if it has no rows, and so is called once for each run.
    pub(super) selection: Option<Selection>,
    /// For a `parallel` system that takes slices.
    pub(super) chunks: Option<Box<FixedChunks>>,
    /// Whether it has such `chunks`, or takes only some rows of its tables.
    in_parts: bool,
    /// Whether it has rows, and was validated as `parallel`.
    is_parallel: bool,
    /// `None` if it takes both kinds of commands.
    pub(super) issues: Option<Issues>,
    /// `None` until it has run in a wave.
    pub(super) jobs: Option<Box<Jobs>>,
    /// One for each parameter that is an index. They must run before the rows are selected.
    index_updates: Box<[fn(&mut World)]>,
    /// See [`Setup::shared_event`]. It is boxed to keep a system small.
    shared_event: Option<Box<TypeInfo>>,
}

impl System {
    /// `period` is the number of ticks from one of its runs to the next.
    pub(crate) fn new(node: NodeRef, world: &mut World, period: u32) -> Result<Self, String> {
        let definition = Definition::of(node);
        // Whatever its group, a system that a tick runs through `World::run` is the simulation's.
        let in_tick = world.storage.visible_realm() == Realm::Simulation;
        let policy = match rollback_policy(node) {
            RollbackPolicy::Transient if in_tick => RollbackPolicy::Checked,
            declared => declared,
        };
        let mut setup = Setup::new(world, node, policy, period);
        let body = definition.body.expect("the node is a system's").make(&mut setup);
        setup.world.assert_is(&body.world);

        // Safe code can write a false `Definition`. So what is validated comes from the types that
        // the body was compiled with, and only the spelling for messages from the definition.
        let declared = definition.signature.parameters;
        let parameters: Vec<_> = (body.compiled.infos.iter().enumerate())
            .map(|(at, &info)| {
                let spelled = declared.get(at).map_or("", |parameter| parameter.spelled);
                Parameter { spelled, info, advice: None }
            })
            .collect();
        let parameters = Parameter::flatten(&parameters);
        let signature = Signature { parameters: &parameters, ..definition.signature };
        signature.validate(node)?;

        let has_rows = parameters.iter().any(|parameter| parameter.info.has_rows());
        let selection = has_rows.then(|| Selection::new(&signature, &mut setup));
        let is_parallel = has_rows && signature.parallel;
        let takes_slices = parameters.iter().any(|it| matches!(it.info.kind, ParamKind::Chunk));
        let chunks = (is_parallel && takes_slices).then(Box::default);
        let in_parts = chunks.is_some() || selection.as_ref().is_some_and(Selection::is_narrowed);
        Ok(Self {
            node,
            body,
            selection,
            chunks,
            in_parts,
            is_parallel,
            issues: Issues::of(&parameters),
            jobs: None,
            index_updates: setup.index_updates.into(),
            shared_event: setup.shared_event.map(Box::new),
        })
    }

    /// What it touches, its `conditions` included, or else why it must stay on the caller's thread.
    pub(crate) fn footprint(
        &self,
        conditions: &[Condition],
        world: &World,
    ) -> Result<Footprint, WhySerial> {
        world.assert_is(&self.body.world);
        if self.is_marked_serial() {
            return Err(WhySerial::Marked);
        }
        if let Some(event) = &self.shared_event {
            return Err(WhySerial::SharedState(**event));
        }
        let unnamed = |info| Parameter { spelled: "", info, advice: None };
        let parameters: Vec<_> = self.parameters().into_iter().map(unnamed).collect();
        let signature =
            Signature { parameters: &parameters, ..Definition::of(self.node).signature };
        Footprint::new(self.node, &signature, conditions, world)
    }

    fn is_marked_serial(&self) -> bool {
        let mut ancestry = std::iter::successors(Some(self.node), |node| node.parent());
        ancestry.any(|node| Definition::of(node).serial)
    }

    /// Whether it is `parallel`, and so can be split whatever its footprint says.
    pub(crate) fn is_parallel(&self) -> bool {
        self.is_parallel && !self.is_marked_serial()
    }

    /// Whether it takes every row of each table that it takes any of.
    pub(crate) fn takes_whole_tables(&self) -> bool {
        !self.in_parts
    }

    /// How many rows its last run had.
    pub(crate) fn selected_rows(&self) -> usize {
        self.selection.as_ref().map_or(0, Selection::rows)
    }

    /// Brings the parameters that are indexes up to date. It must come before the rows are selected.
    #[inline]
    pub(crate) fn update_indexes(&self, world: &mut World) {
        world.assert_is(&self.body.world);
        for update in &self.index_updates {
            std::hint::cold_path();
            update(world);
        }
    }

    /// The parameters that its function was compiled with, each struct replaced by its fields.
    pub(crate) fn parameters(&self) -> Vec<ParamInfo> {
        let unnamed = |&info| Parameter { spelled: "", info, advice: None };
        let parameters: Vec<_> = self.body.compiled.infos.iter().map(unnamed).collect();
        Parameter::flatten(&parameters).iter().map(|parameter| parameter.info).collect()
    }

    /// Whether it takes rows and has had its turn, but no entity has ever matched it.
    pub(crate) fn has_never_had_a_row(&self) -> bool {
        self.selection.as_ref().is_some_and(Selection::has_always_been_empty)
    }

    /// Whether [`run`](Self::run) can be given a hook.
    pub(crate) fn takes_block_copy(&self) -> bool {
        self.selection.as_ref().is_none_or(Selection::is_in_table_order)
            && self.body.side_copy_loop().is_some()
    }

    /// Fails if the system could not run for lack of a singleton.
    pub(crate) fn check_needs(&mut self, world: &mut World) -> Result<(), MissingSingleton> {
        world.assert_is(&self.body.world);
        let cx = ParamContext { world: NonNull::from_mut(world), queue: NonNull::dangling() };
        // SAFETY: it is this system's world, borrowed mutably, and only `chunk` follows the queue.
        unsafe { self.body.prepare(cx) }
    }

    /// Selects the rows, resolves the parameters' pointers, calls the function, and delivers what
    /// it has buffered.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    pub(crate) fn run(
        &mut self,
        cx: &mut RunContext<'_>,
        hook: Option<&mut dyn BlockCopy>,
    ) -> Result<(), MissingSingleton> {
        self.update_indexes(cx.world);
        let Self { node, body, selection, chunks, in_parts, .. } = self;
        let ranges = match selection {
            None => &[],
            Some(selection) if *in_parts => {
                std::hint::cold_path();
                select_parts(selection, chunks.as_deref_mut(), body, cx.world)
            }
            Some(selection) => selection.whole_tables(cx.world, |all| body.choose_loop(all)),
        };
        let pointers = cx.pointers();
        // SAFETY: `new` validated the body for this world, which is borrowed mutably. The ranges
        // were selected just now, and nothing changes the world before the last call.
        unsafe {
            body.prepare(pointers)?;
            match hook {
                None => body.call(ranges, &mut cx.errors),
                Some(hook) => body.call_in_blocks(
                    ranges,
                    hook,
                    &(*pointers.world.as_ptr()).storage,
                    &mut cx.errors,
                ),
            }
        }
        body.finish(cx.world, cx.queue);
        if *in_parts && let Some(selection) = selection {
            std::hint::cold_path();
            selection.record_seen(cx.world);
        }
        if !cx.errors.is_empty() {
            cx.report_errors(*node);
        }
        Ok(())
    }
}

/// Selects the rows of any system. With `chunks`, it cuts them into those.
#[inline(never)]
pub(super) fn select_parts<'a>(
    selection: &'a mut Selection,
    chunks: Option<&'a mut FixedChunks>,
    body: &mut Body,
    world: &World,
) -> &'a [RowRange] {
    let ranges = selection.select(world, |tables| body.choose_loop(tables));
    chunks.map_or(ranges, |chunks| chunks.cut(ranges))
}

/// The policy of a system's own state: its `Local`s, its inboxes, and what `changed` last saw.
pub(crate) fn rollback_policy(system: NodeRef) -> RollbackPolicy {
    let mut ancestors = std::iter::successors(Some(system), |node| node.parent());
    if !system.phase().is_some_and(Phase::is_simulation) {
        RollbackPolicy::Transient
    } else if ancestors.any(|node| !Definition::of(node).tags.is_empty()) {
        // A client and a server that agree may each run tagged systems of their own.
        RollbackPolicy::Unchecked
    } else {
        RollbackPolicy::Checked
    }
}

impl World {
    /// Runs one system now, whatever its group and its `run_if`, and applies its commands.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[system(group = FixedStep)]
    /// fn grow(transform: &mut LocalTransform, time: &EcsTime) {
    ///     transform.scale += time.delta();
    /// }
    ///
    /// let mut world = World::new();
    /// let tree = world.spawn(LocalTransform::IDENTITY);
    /// world.set_singleton(EcsTime::with_delta(0.5));
    /// world.run::<grow>();
    /// assert_eq!(world.get::<LocalTransform>(tree).unwrap().scale, 1.5);
    /// ```
    ///
    /// # Panics
    /// If the system returns an `Err`, or needs a singleton that has no value.
    #[track_caller]
    pub fn run<S: IsSystem>(&mut self) {
        let name = S::NODE.name();
        let mut system = match System::new(S::NODE, self, 1) {
            Ok(system) => system,
            Err(mistake) => panic!("{mistake}"),
        };
        let (queue, on_error) = (&mut Queue::new(self), &mut SystemError::panic);
        let mut cx = RunContext::new(self, queue, on_error);
        if let Err(missing) = system.run(&mut cx, None) {
            panic!("`{name}` cannot run: {missing}");
        }
        cx.apply_commands();
    }
}
