"""Words that are looked for in every film, beyond the common names."""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(each.split()) for each in text.split(","))


MORE = {
    "animal": _listed("dragon, unicorn, hamster, ferret, badger, wild boar, crow, hawk, heron, scorpion, worm"),
    "thing": _listed(
        """spear, wooden staff, axe, bow and arrow, shield, rifle, helmet, rope, chain, torch, lantern, campfire,
        crystal, bowl, plate, pot, drinking glass,
        basket, box, bag, backpack, key, letter, envelope, photograph, ring, necklace,
        medallion, coin, banknote, cigarette, pipe, pen, laptop, mobile phone, control panel, screen, hologram,
        spaceship, cart, wheelchair, skateboard, surfboard, hammer, shovel, broom, balloon, kite, gift,
        fruit, vegetable, egg, blood, bandage, skeleton, blanket, curtain, gate, whiteboard, chart, sun"""
    ),
}
DISTRACTORS = _listed(
    """animated woman, animated man, old man, hooded figure, soldier, close-up of a face, pair of legs, cave wall,
    dark scene, foggy scene, sunset, pile of rubble, stone wall, wooden structure, doll, toy"""
)
"""Never listed. They are what SigLIP makes of an animated woman, or of a picture with nothing in it."""

PLACES = _listed(
    """in a forest, in a bamboo forest, in a jungle, in a meadow, in a garden, in a park, on a farm, in a desert,
    in the mountains, on a cliff, in a cave, on a beach, at sea, under water, by a river, by a lake,
    in the snow, on a savannah, over a city, on a city street, in an alley, on a bridge, on a road,
    on a rooftop, on a tower, in a village, in a market, in a car park, in a harbour,
    on a building site, in an industrial area, among ruins, on a sports field, in a stadium,
    in a playground, at a swimming pool, at a railway station, in an airport, in a hut, in a tent, in a kitchen,
    in a bedroom, in a living room, in a dining room, in a bathroom, in a corridor, on a staircase, in an office,
    in a classroom, in a library, in a laboratory, in a hospital, in a workshop, in a factory, in a warehouse,
    in a control room, in a shop, in a restaurant, in a bar, in a church, in a courtroom, in a prison cell, in a gym,
    in a museum, on a stage, in a television studio, in a car, on a bus, on a train, in an aeroplane, on a boat,
    in a tunnel"""
)
NOWHERE = _listed(
    """in close-up, against a plain background, against the sky, in a bare room, in a wasteland, on a battlefield,
    in a graveyard, in outer space"""
)
"""Rivals only. SigLIP picks the last four for anything bleak, and for anyone in a space suit."""

ACTIONS = _listed(
    """walking, running, galloping, climbing, crawling, jumping, falling, flying, swimming, riding, driving, dancing,
    sitting, kneeling, crouching, lying, sleeping, standing, fighting, aiming, shooting, hiding, holding, carrying,
    reaching, pointing, waving, hugging, kissing, petting, eating, drinking, cooking, smelling, reading, writing,
    typing, working, playing, smiling, laughing, crying, shouting, looking, talking"""
)
USUAL = frozenset(
    _listed(
        """walking, running, crawling, sitting, kneeling, crouching, lying, sleeping, standing, aiming, holding,
        carrying, reaching, working, smiling, looking"""
    )
)
"""What people in any film do."""
USUAL_OF_ANIMALS = frozenset(
    _listed("walking, running, galloping, flying, swimming, sitting, lying, sleeping, standing, grazing, looking")
)
