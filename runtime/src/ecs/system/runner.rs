//! One system, made for one world, and the one path by which it runs.
#![expect(unsafe_code, reason = "it runs a body, having checked what that relies on")]

use std::ptr::NonNull;

use super::block_copy::BlockCopy;
use super::body::Body;
use super::definition::{Definition, IsSystem};
use super::error::SystemError;
use super::parallel::Jobs;
use super::param::ParamContext;
use super::param_info::{ParamInfo, Parameter};
use super::range::RowRange;
use super::selection::Selection;
use super::setup::Setup;
use super::signature::Signature;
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
    fn pointers(&mut self) -> ParamContext {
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
    node: NodeRef,
    body: Body,
    /// `None` if it has no rows, and so is called once for each run.
    selection: Option<Selection>,
    /// `None` unless it is `parallel`.
    jobs: Option<Box<Jobs>>,
    /// Whether it is `parallel`, or takes only some rows of its tables.
    in_parts: bool,
    /// One for each parameter that is an index. They must run before the rows are selected.
    index_updates: Box<[fn(&mut World)]>,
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
        let jobs = (has_rows && signature.parallel).then(Box::default);
        let in_parts = jobs.is_some() || selection.as_ref().is_some_and(Selection::is_narrowed);
        Ok(Self {
            node,
            body,
            selection,
            jobs,
            in_parts,
            index_updates: setup.index_updates.into(),
        })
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
        self.jobs.is_none()
            && self.selection.as_ref().is_none_or(Selection::is_in_table_order)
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
        let Self { node, body, selection, jobs, in_parts, index_updates } = self;
        cx.world.assert_is(&body.world);
        for update in index_updates {
            std::hint::cold_path();
            update(cx.world);
        }
        let ranges = match selection {
            None => &[],
            // SAFETY: as below, and a system with jobs was validated as `parallel`.
            Some(selection) if *in_parts => unsafe {
                std::hint::cold_path();
                select_parts(selection, jobs.as_deref_mut(), (*node, body), cx)?
            },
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

/// Selects the rows of a system that runs in parts. With `jobs` it cuts them into blocks and, if
/// they are worth it, runs those on threads. Returns what is left for the caller to run.
///
/// # Safety
/// As for `Jobs::run`.
#[inline(never)]
#[cfg_attr(not(feature = "parallel"), expect(unused_variables, clippy::unnecessary_wraps))]
unsafe fn select_parts<'a>(
    selection: &'a mut Selection,
    jobs: Option<&'a mut Jobs>,
    (node, body): (NodeRef, &mut Body),
    cx: &mut RunContext<'_>,
) -> Result<&'a [RowRange], MissingSingleton> {
    let ranges = selection.select(cx.world, |tables| body.choose_loop(tables));
    let Some(jobs) = jobs else { return Ok(ranges) };
    jobs.cut(ranges);
    #[cfg(feature = "parallel")]
    if let count @ 2.. = jobs.count() {
        // A `parallel` system has no private slot, so these settings are not used.
        let setup = &mut Setup::new(cx.world, node, RollbackPolicy::Transient, 1);
        jobs.ensure_workers(count, || body.typed.duplicate(setup));
        // SAFETY: the caller's promise is passed on.
        unsafe { jobs.run(count, cx.pointers(), &mut cx.errors) }?;
    }
    Ok(&jobs.blocks)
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
