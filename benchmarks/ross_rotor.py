"""The benchmark rotor's jobs in ROSS. This file runs in ROSS's environment."""

import numpy as np
import ross as rs

SPEED = 1200 * np.pi / 30
TIME = np.arange(20_000) / 10_000
UNBALANCE = 5e-4


def build(elements):
    steel = rs.Material(name="steel", rho=7850, E=2.05e11, Poisson=0.3)
    third = elements // 3
    return rs.Rotor(
        [rs.ShaftElement(1.2 / elements, 0, 0.04, material=steel) for _ in range(elements)],
        [rs.DiskElement(third, 15, 0.065, 0.12), rs.DiskElement(2 * third, 20, 0.105, 0.2)],
        [rs.BearingElement(n, kxx=2e6, kyy=1.6e6, cxx=2e3, cyy=2e3) for n in (0, elements)],
    )


def mass(elements):
    return build(elements).m


def static(elements):
    return build(elements).run_static().deformation


def modal(elements, **options):
    return build(elements).run_modal(SPEED, **options).wd[:2] / (2 * np.pi)


def campbell(elements):
    return build(elements).run_campbell(np.linspace(0, 5 * SPEED, 50)).wd[-1, :2] / (2 * np.pi)


def unbalance_response(elements, **options):
    speeds = np.linspace(30, 6000, 200) * np.pi / 30
    result = build(elements).run_unbalance_response(elements // 3, UNBALANCE, 0, speeds, **options)
    return np.abs(result.forced_resp[6 * (elements // 3)])


def steady(elements):
    response = build(elements).run_unbalance_response(elements // 3, UNBALANCE, 0, [SPEED])
    return (response.forced_resp[6 * (elements // 3), 0] * np.exp(1j * SPEED * TIME)).real


def linear(elements, acceleration=0, **options):
    rotor, x = build(elements), 6 * (elements // 3)
    speed = SPEED + acceleration * TIME
    push = UNBALANCE * (speed**2 - 1j * acceleration) * np.exp(0.5j * (SPEED + speed) * TIME)
    force = np.zeros((len(TIME), rotor.ndof))
    force[:, x], force[:, x + 1] = push.real, push.imag
    speed = speed if acceleration else SPEED
    return rotor.run_time_response(speed, force, TIME, **options).yout[:, x]


def _drive(elements):
    unbalance = {"node": [elements // 3], "unbalance_magnitude": [UNBALANCE]}
    return unbalance | {"unbalance_phase": [0], "speed": SPEED, "t": TIME}


def rub(elements, **options):
    contact = 7e-5, 1e6, 40, 0.2
    build(elements).run_rubbing(elements // 3, *contact, **_drive(elements), **options)


def crack(elements, **options):
    build(elements).run_crack(elements // 2, 0.3, **_drive(elements), **options)
