//! What a server counts.

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::{Metric, Registry};

use super::refusal::Refusal;

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Debug)]
pub(super) struct Metrics {
    pub(super) rooms: Gauge,
    pub(super) matches: Gauge,
    pub(super) players: Gauge,
    pub(super) connections: Gauge,
    pub(super) buffered_bytes: Gauge,
    pub(super) ticks: Counter,
    pub(super) panics: Counter,
    pub(super) received: Traffic,
    pub(super) sent: Traffic,
    pub(super) dropped_packets: Counter,
    refusals: Family<[(&'static str, &'static str); 1], Counter>,
    registry: Registry,
}

/// One direction's datagrams of UDP, and the bytes in them.
#[derive(Debug)]
pub(super) struct Traffic {
    pub(super) packets: Counter,
    pub(super) bytes: Counter,
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("tickwork");
        let r = &mut registry;
        let mut traffic = |way| Traffic {
            packets: add(r, &format!("{way}_packets"), &format!("UDP datagrams {way} in rooms")),
            bytes: add(
                r,
                &format!("{way}_bytes"),
                "Bytes in those, without UDP's and IP's headers",
            ),
        };
        Self {
            received: traffic("received"),
            sent: traffic("sent"),
            rooms: add(r, "rooms", "Open rooms"),
            matches: add(r, "matches", "Rooms whose match is running"),
            players: add(r, "players", "Players with a seat"),
            connections: add(r, "connections", "Open connections"),
            buffered_bytes: add(r, "buffered_bytes", "Bytes of messages that the rooms hold"),
            ticks: add(r, "ticks", "Ticks closed, over all matches"),
            panics: add(r, "panics", "Rooms that a panic has ended"),
            dropped_packets: add(r, "dropped_packets", "Packets beyond a connection's limit"),
            refusals: add(r, "refusals", "Connections that the server has refused or ended"),
            registry,
        }
    }

    pub(super) fn count(&self, refusal: Refusal) {
        self.refusals.get_or_create(&[("reason", refusal.label())]).inc();
    }

    pub(super) fn text(&self) -> String {
        let mut page = String::new();
        text::encode(&mut page, &self.registry)
            .expect("a `String` takes all that is written to it");
        page
    }
}
