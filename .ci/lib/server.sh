# Sourced by the steps that need the server. With these arguments the features unify alike, so they share one build.

with_server=(--locked -p tickwork -p tickwork-tests -p arcade --features tickwork-tests/server,arcade/netplay)
