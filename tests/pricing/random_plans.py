"""Seeded random plans, with every feature that a plan can have."""

from decimal import Decimal

from aira_chat.schemas.records import Charge, Limit, Plan, Tier

METRICS = ["Consultas", "Biometrias", "Mensagens", "Armazenamento"]


def price(rng, most=500):
    return Decimal(rng.randint(1, most)) / 100


def random_charge(rng, metric, step):
    bounds = sorted(rng.sample(range(0, 3000, 50), rng.randint(0, 3)))
    tiers = [
        Tier(
            up_to=bound,
            unit_price=price(rng) if rng.random() < 0.85 else 0,
            flat_fee=price(rng, 20000) if rng.random() < 0.25 else 0,
            package_size=rng.choice([10, 25, 100]) if rng.random() < 0.15 else None,
        )
        for bound in [*bounds, None]
    ]
    mode = rng.choice(["graduated", "volume"])
    return Charge(metric=metric, step=step, included=rng.choice([0, 0, 40, 100]), mode=mode, tiers=tiers)


def random_limit(rng, covers, with_fixed_fee=False):
    minimum, maximum = rng.choice([(1, 0), (0, 1), (1, 1)])
    return Limit(
        covers=covers,
        with_fixed_fee=with_fixed_fee,
        minimum=rng.randint(100, 1500) if minimum else None,
        maximum=rng.randint(3000, 9000) if maximum else None,
    )


def random_plan(rng):
    metrics = METRICS[: rng.randint(1, 4)]
    charges = []
    for metric in metrics:
        step = rng.choice(["1", "1", "0.01"])
        charges += [random_charge(rng, metric, step) for _ in range(rng.choice([1, 1, 1, 2]))]
    limits = []
    if rng.random() < 0.4:
        limits.append(random_limit(rng, metrics[: rng.randint(1, 2)]))
    if rng.random() < 0.3:
        limits.append(random_limit(rng, metrics, rng.random() < 0.5))
    return Plan(name="Sorteado", fixed_fee=rng.choice([0, 99, 490]), charges=charges, limits=limits)


def random_usage(rng, plan):
    steps = {charge.metric: charge.step for charge in plan.charges}
    return {
        metric: max(Decimal(0), rng.choice([0, rng.randrange(0, 3200, 10), 20000]) + rng.randint(-1, 1) * step)
        for metric, step in steps.items()
    }
