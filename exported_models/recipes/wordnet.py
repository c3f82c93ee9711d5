"""Make wordnet.msgpack.xz from WordNet 3.0's database files (Debian: wordnet-base).

    python exported_models/recipes/wordnet.py WORDNET_FOLDER

It keeps common nouns only: each synset's words and hypernyms, and each word's senses with how often they
were tagged in SemCor. For words that are also verbs or adjectives it keeps how often they were tagged so.
"""

import lzma
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec


def rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text("latin-1").splitlines():
        if not line.startswith(" "):  # the licence at the top is indented
            yield line.partition(" | ")[0].split()


def main(source: Path) -> None:
    words, parents = {}, {}
    for row in rows(source / "data.noun"):
        count = int(row[3], 16)
        pointers = list(zip(row[5 + 2 * count :: 4], row[6 + 2 * count :: 4], strict=False))
        if not any(kind == "@i" for kind, _ in pointers):  # an instance is a proper name
            words[row[0]] = [word.replace("_", " ") for word in row[4 : 4 + 2 * count : 2]]
            parents[row[0]] = [target for kind, target in pointers if kind == "@"]
    number = {offset: index for index, offset in enumerate(words)}

    tagged: Counter[tuple[str, int]] = Counter()
    otherwise: Counter[str] = Counter()
    for key, sense, count in rows(source / "cntlist.rev"):
        word, _, kind = key.partition("%")
        if kind.startswith("1"):
            tagged[word, int(sense)] += int(count)
        else:
            otherwise[word.replace("_", " ")] += int(count)

    senses = {}
    for row in rows(source / "index.noun"):
        offsets = enumerate(row[-int(row[2]) :], 1)
        if kept := [(number[offset], tagged[row[0], sense]) for sense, offset in offsets if offset in number]:
            senses[row[0].replace("_", " ")] = kept

    table = {
        "words": list(words.values()),
        "parents": [[number[parent] for parent in each if parent in number] for each in parents.values()],
        "senses": senses,
        "otherwise": {word: count for word, count in otherwise.items() if word in senses},
        "plurals": {row[0].replace("_", " "): row[1].replace("_", " ") for row in rows(source / "noun.exc")},
    }
    target = Path(__file__).parents[1] / "wordnet.msgpack.xz"
    target.write_bytes(lzma.compress(msgspec.msgpack.encode(table)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
