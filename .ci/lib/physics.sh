# Sourced by the steps that need physics. With these arguments the features unify alike, so they share one build.

with_physics=(
    --locked -p tickwork -p tickwork-tests -p determinism-physics -p tickwork-bench-physics -p physics
    --features tickwork-tests/physics,physics/online,tickwork/server
)
