//! Chooses what an app runs, and builds it.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use super::selection::{Selection, SystemList};
use super::{App, Lifecycle, OnError, Tools};
use crate::base::message::debug_as_display;
use crate::ecs::registration::{self, DeclaredType};
use crate::ecs::{
    AccessMode, Condition, Data, DataType, Definition, Disabled, Queue, RowFilter, RunIf, Scope,
    SharedMeter, Singleton, SystemError, TypeAccess, TypeInfo, World,
};
use crate::game::calendar::WorldTime;
use crate::game::transform::{CopyPrev, Interpolate, LocalTransform, Transform2d, deferred_copy};
use crate::order::{NodeRef, Ordered};
use crate::schedule::{Entry, Executor, Plan, Threads, Timings};

type Setting = Box<dyn FnOnce(&mut World)>;

/// Builds an [`App`] from some or all of a program's systems.
///
/// The order is worked out before anything is left out, so two apps run their common systems alike.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// struct Server;
/// struct Client;
///
/// #[system(group = FixedStep, tag = Server)]
/// fn referee() {}
///
/// #[system(tag = Client)]
/// fn sparkle() {}
///
/// let server = App::builder().tag::<Server>().headless().singleton(FixedConfig::from_hz(30.0)).build()?;
/// assert_eq!(server.schedule().systems_in::<Update>().len(), 0);
/// # Ok::<(), BuildError>(())
/// ```
#[must_use = "call `build` to get the app"]
#[derive(Default)]
pub struct AppBuilder {
    pub(crate) selection: Selection,
    pub(crate) settings: Vec<Setting>,
    edges: Vec<(NodeRef, NodeRef)>,
    conditions: HashMap<NodeRef, Vec<Condition>>,
    pub(crate) transient: Vec<TypeId>,
    on_error: Option<OnError>,
    timings: Option<Timings>,
    threads: Threads,
    /// A wrong call to the builder, for `build` to report.
    pub(crate) mistake: Option<String>,
    pub(crate) tools: Tools,
}

impl AppBuilder {
    /// Gives a singleton this value in place of its default.
    pub fn singleton(mut self, value: impl Singleton) -> Self {
        self.settings.push(Box::new(|world| drop(world.set_singleton(value))));
        self
    }

    /// Runs only the systems of a module and of those inside it: usually `module_path!()`.
    ///
    /// Each call, like each of [`systems`](Self::systems), adds to the choice. The built-ins stay.
    /// A module in which nothing is declared fails the build.
    pub fn only(mut self, module: &str) -> Self {
        self.selection.modules.push(module.to_owned());
        self
    }

    /// Runs only the listed systems, and all that the listed groups hold: `.systems::<(fall, Combat)>()`.
    ///
    /// A list of systems needs no help from the linker.
    pub fn systems<L: SystemList>(mut self) -> Self {
        L::add_to(self.selection.listed.get_or_insert_default());
        self
    }

    /// Fails the build if nothing is registered in a crate or a module, as happens when the linker
    /// drops it. Unlike [`only`](Self::only), it does not change which systems run.
    pub fn require(mut self, module: &str) -> Self {
        self.selection.required.push(module.to_owned());
        self
    }

    /// Registers systems that the linker may have dropped. Unlike [`systems`](Self::systems), it
    /// leaves no other system out.
    pub fn link<L: SystemList>(mut self) -> Self {
        L::add_to(&mut self.selection.linked);
        self
    }

    /// Of the systems and groups that have tags, runs only those with `T` or another chosen tag.
    pub fn tag<T: 'static>(mut self) -> Self {
        self.selection.tags.push((TypeId::of::<T>(), std::any::type_name::<T>()));
        self
    }

    /// Leaves out systems, or groups with all that they hold.
    pub fn exclude<L: SystemList>(mut self) -> Self {
        L::add_to(&mut self.selection.excluded);
        self
    }

    /// Skips interpolation, for a server or a test. The simulation is the same as a client's.
    pub fn headless(self) -> Self {
        self.exclude::<(CopyPrev, Interpolate)>()
    }

    /// Runs `Earlier` before `Later`, for items that the game does not own.
    pub fn order<Earlier: Ordered, Later: Ordered>(mut self) -> Self {
        self.edges.push((Earlier::NODE, Later::NODE));
        self.link::<(Earlier, Later)>()
    }

    /// Gives one more condition to an item that the game does not own: `.run_if::<Weather, _>(f)`.
    pub fn run_if<Item: Ordered, S>(mut self, condition: impl RunIf<S>) -> Self {
        self.conditions.entry(Item::NODE).or_default().push(condition.into_condition());
        self.link::<Item>()
    }

    /// Treats a library's component, singleton or event as if it were declared `transient`.
    ///
    /// An event that is marked `input` cannot be, and fails the build.
    pub fn transient<T: Data>(mut self) -> Self {
        if T::DESCRIPTOR.input {
            self.mistake = Some(format!(
                "`{}` is marked `input`, so the simulation depends on it and it cannot be \
                 transient; remove that call to `transient`",
                T::DESCRIPTOR.info.present_name()
            ));
        }
        self.transient.push(TypeId::of::<T>());
        self
    }

    /// Says what to do with an error from a system. The default is to panic.
    pub fn on_error(mut self, handler: impl FnMut(SystemError) + Send + 'static) -> Self {
        self.on_error = Some(Box::new(handler));
        self
    }

    /// Times each system, for [`App::take_timings`], and tickwork's own work, for
    /// [`App::take_own_timings`]. `clock` gives the time since any fixed instant:
    /// `move || start.elapsed()`, or the browser's clock on wasm.
    pub fn timings(mut self, clock: impl FnMut() -> Duration + Send + 'static) -> Self {
        let meter = SharedMeter::new(clock);
        let of_systems = meter.clone();
        self.timings = Some(Timings::new(move || of_systems.now()));
        self.settings.push(Box::new(|world| world.meter = Some(meter)));
        self
    }

    /// Says whether systems may run on other threads than the caller's. By default those of the ticks
    /// do whenever it pays, with the result of one thread.
    pub fn threads(mut self, threads: Threads) -> Self {
        self.threads = threads;
        self
    }

    /// Visits every row in every pass, snapshot, restore and checksum, even if nothing has written it.
    ///
    /// The results are the same, only slower. So this is for a test that shows that, or to rule
    /// skipping out while hunting a bug.
    pub fn skip_nothing(mut self) -> Self {
        self.settings.push(Box::new(World::skip_nothing));
        self
    }

    /// Builds the app, then runs its `on_create` hooks and its Startup phase.
    ///
    /// # Errors
    /// For a cycle or an alias that the compiler could not see, a `manual` singleton that a system
    /// needs and Startup has not set, a plain event that a frame phase sends to a tick, or systems
    /// that the linker has lost.
    pub fn build(self) -> Result<App, BuildError> {
        let mut app = self.assemble().map_err(BuildError)?;
        app.guarded(App::run_startup)?;
        let mut failure = None;
        app.call_tools(|tool, app| {
            failure = failure.take().or_else(|| tool.after_startup(app).err());
        });
        failure.map_or(Ok(app), |message| Err(BuildError(message)))
    }

    /// Makes the world and the schedule, without running any system.
    fn assemble(mut self) -> Result<App, String> {
        self.mistake.take().map_or(Ok(()), Err)?;
        let (items, types) = registration::declared();
        let all_nodes = self.selection.all_nodes(items)?;
        self.selection.check(&all_nodes, &types)?;
        self.pass_conditions_to_instances(&all_nodes);
        let entries: Vec<_> = all_nodes.iter().map(|&node| self.entry(node)).collect();
        for Entry { node, .. } in entries.iter().filter(|entry| entry.selected) {
            let is_made_transient = |info: &TypeInfo| self.transient.contains(&info.origin);
            let signature = Definition::of(*node).signature;
            signature.check_transient_reads(*node, &self.conditions[node], is_made_transient)?;
        }
        let untagged = self.selection.untagged(&all_nodes);
        let common = entries.iter().filter(|entry| untagged.contains(&entry.node));
        let taken = common.flat_map(|entry| entry.access.type_accesses()).map(|it| it.info.id);
        let mut world = self.world(&types, &taken.collect());
        let mut plan = Plan::new(entries, &self.edges)?;
        plan.add_changes(&self.conditions)?;
        #[cfg(feature = "serde")]
        self.record_systems(&all_nodes);
        let mut executor =
            Executor::new(&plan, self.conditions, self.timings, self.threads, &mut world)?;
        world.add_relation_slots();
        if let Some(copy) = deferred_copy(&mut world) {
            executor.defer(copy);
        }
        Ok(App {
            queue: Queue::new(&world),
            world,
            plan,
            executor,
            on_error: self.on_error.unwrap_or_else(|| Box::new(SystemError::panic)),
            on_destroy: Vec::new(),
            tools: self.tools,
            lifecycle: Lifecycle::Starting,
            interrupted: false,
            ticks_and_frames: 0,
        })
    }

    /// A world that knows the declared types. A singleton within the selection gets its default now.
    ///
    /// Any other singleton gets its default when it is first used, which may happen in one app and
    /// never in its peer. So it is marked lazy, and checksums leave its default out. That is not
    /// needed for those that are `taken` by a system without a tag, which every peer runs.
    fn world(&mut self, types: &[DeclaredType], taken: &HashSet<TypeId>) -> World {
        let mut world = World::with_transient(self.transient.clone());
        world.subscribers.in_app = true;
        world.subscribers.unopened = Some(Vec::new());
        self.settings.drain(..).for_each(|set| set(&mut world));
        world.adopt_config();
        world.singleton_mut::<WorldTime>();
        world.declare(&DataType::of::<LocalTransform>(), Scope::Selected);
        world.declare(&DataType::of::<Transform2d>(), Scope::Selected);
        world.declare(&DataType::of::<Disabled>(), Scope::Selected);
        for declared in types {
            let selected = self.selection.covers(declared.module);
            let scope = if selected { Scope::Selected } else { Scope::Unselected };
            world.declare((declared.data)(), scope);
            let Some(slot) = declared.add_slot.map(|add_slot| add_slot(&mut world)) else {
                continue;
            };
            if selected && !(declared.data)().callbacks.is_lazy {
                world.slots()[slot].fill();
            } else if !world.slots()[slot].is_filled()
                && !taken.contains(&(declared.data)().info.id)
            {
                world.mark_lazy(slot);
            }
        }
        world
    }

    /// A condition that the builder gave to a generic system holds for each of its instances.
    fn pass_conditions_to_instances(&mut self, nodes: &[NodeRef]) {
        for &generic in nodes.iter().filter(|node| node.is_generic()) {
            for condition in self.conditions.remove(&generic).unwrap_or_default() {
                let instances = nodes.iter().filter(|node| node.instance_of() == Some(generic));
                for (&instance, copy) in instances.zip(condition.copies()) {
                    self.conditions.entry(instance).or_default().push(copy);
                }
            }
        }
    }

    /// What the planner needs to know of a system or a group. Its access includes what its
    /// conditions and its `changed` filters read.
    fn entry(&mut self, node: NodeRef) -> Entry {
        let Definition { signature, conditions, .. } = Definition::of(node);
        let selected = self.selection.selects(node);
        let all_conditions = self.conditions.entry(node).or_default();
        all_conditions.splice(..0, conditions());

        let mut access = signature.access();
        let tested =
            all_conditions.iter().flat_map(|condition| condition.access.type_accesses().copied());
        let compared = signature.filters.iter().filter_map(RowFilter::compared);
        access.add_view(
            tested.chain(compared.map(|info| TypeAccess { info, mode: AccessMode::Read })),
        );
        Entry { node, selected, commands: signature.issues_commands(), access }
    }
}

impl fmt::Debug for AppBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AppBuilder").field("selection", &self.selection).finish_non_exhaustive()
    }
}

/// A mistake in the program's structure that the compiler could not see.
///
/// `Debug` gives the same message as `Display`, since that is what `main` prints.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// let error = App::builder().require("no_such_crate").build().unwrap_err();
/// assert!(error.to_string().contains("no_such_crate"));
/// ```
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BuildError(pub(super) String);

debug_as_display!(BuildError);
