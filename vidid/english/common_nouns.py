"""The common animals and things that are looked for even when nobody names them."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.replace("_", " ") for name in text.split())


COMMON = {
    "animal": _names(
        """dog cat horse cow sheep goat pig donkey camel llama rabbit mouse rat squirrel hedgehog bat fox wolf
        bear polar_bear panda lion tiger leopard cheetah jaguar hyena elephant rhinoceros hippopotamus giraffe
        zebra deer moose antelope bison monkey gorilla chimpanzee lemur kangaroo koala sloth otter beaver raccoon
        seal whale dolphin shark fish octopus jellyfish crab turtle crocodile lizard chameleon snake frog bird
        chicken duck goose swan pigeon gull owl eagle parrot cockatoo penguin flamingo ostrich peacock butterfly
        bee ant beetle spider snail dinosaur"""
    ),
    "thing": _names(
        """car truck bus bicycle motorcycle train tram boat ship airplane helicopter rocket tank tractor
        bridge tower church castle house skyscraper lighthouse tent fence staircase ladder door window
        statue fountain table chair sofa bed desk bookshelf lamp clock mirror painting television computer
        telephone camera microphone book newspaper map piano guitar violin drum gun sword knife robot ball
        umbrella suitcase flag candle bottle cup cake pizza sandwich bread apple banana brain skull
        tree flower mountain beach waterfall river moon fire explosion firework"""
    ),
}

BACKDROPS = _names(
    """person man woman child crowd face hand room wall floor street city factory sky grass field forest landscape
    desert snow sea rock machine neon_light bright_light darkness blur smoke text cartoon_character"""
)
"""Never listed. They are what a picture is of when it is of none of the names."""
