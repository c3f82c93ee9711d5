import pytest
from conftest import jsonl, vidid

from vidid.records import Description, Speech
from vidid.script.check import RULES, Subject, check
from vidid.script.garbled import garbled_words

SPEECH = [Speech(10, 12, "Hello, Ann.", 0, "subtitles")]


def broken_rules(*lines):
    script = [Description(1, a, b, text, text, [], 1, "user", sum(pause)) for a, b, text, *pause in lines]
    return [finding.rule for finding in check(Subject(script, SPEECH, 180), list(RULES))]


@pytest.mark.parametrize(
    ("rule", "lines"),
    [
        ("over-dialogue", [(9, 11, "Rain falls.")]),
        ("over-dialogue", [(9.5, 11, "Rain falls on the roof all night.", 1.0)]),
        ("too-fast", [(1, 2, "Rain falls on the roof.")]),
        ("overlap", [(1, 3, "Rain falls."), (2.5, 4, "Snow falls.")]),
        ("past-tense", [(1, 4, "She took the key.")]),
        ("camera-talk", [(1, 4, "We see a door.")]),
        ("early-name", [(1, 4, "Ann waves.")]),
        ("blank", [(1, 4, "SOMEONE waves.")]),
        ("garbled", [(1, 4, 'Text reads: "△Aler."')]),
        ("undescribed", [(50, 52, "Rain falls.")]),
    ],
)
def test_each_rule_finds_its_fault_and_no_other(rule, lines):
    assert broken_rules(*lines) == [rule]


def test_a_sound_script_passes_and_a_pause_is_honoured():
    lines = [(1, 4, "A man dressed in red holds a camera."), (10.5, 11.5, "Rain falls on the roof.", 1.7)]
    assert broken_rules(*lines, (13, 15, "Ann waves. They cut bread.")) == []


def test_errors_set_the_exit_status_and_skipped_rules_are_named(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nSOMEONE runs far, far away.\n")
    result = vidid("check", tmp_path / "a.srt", "--json", status=1)
    found = [(each["rule"], each["severity"], each["cue"]) for each in jsonl(result.stdout)]
    assert found == [("too-fast", "error", 0), ("blank", "warning", 0)]
    assert "skipped over-dialogue, early-name, undescribed" in result.stderr
    assert "skipped untold, needs-eyes, busy-gap: give --video" in result.stderr
    assert "blank" in vidid("check", tmp_path / "a.srt", "--ignore", "too-fast").stdout


def test_a_name_that_is_read_from_the_screen_is_not_early():
    speech = [Speech(50, 51, "I know you, Ana.", 0, "subtitles")]
    for text, count in (('Text reads: "Ana."', 0), ("Ana waves.", 1)):
        line = Description(1, 1, 3, text, text, [], 1, "model", 0)
        assert len(check(Subject([line], speech, 180), ["early-name"])) == count


@pytest.mark.parametrize(
    ("text", "written", "word"),
    [
        ("△Aler.", [], "△Aler."),
        ("• Wash hands", [], "•"),
        ("Caf\ufffd open", [], "Caf\ufffd"),
        ("Step 1 → Step 2", [], "→"),
        ("A sign: M\u043eskva.", [], "M\u043eskva"),
        ("Mockba.", [], "Mockba"),
        ("Pectopah", [], "Pectopah"),
        ("Kapetka", ["КАРЕТКА"], "Kapetka"),
        ("Call for he1p.", [], "he1p"),
        ("Coverin.", ["Coverin", "Covering"], "Coverin"),
    ],
)
def test_a_garbled_word_is_found(text, written, word):
    assert [found for found, _ in garbled_words(text, written)] == [word]


@pytest.mark.parametrize(
    "text",
    [
        "Macbeth, Becky, Katya and Tabatha meet Siobhán McKay, Nguyễn Thị Ng and Krzysztof O'Brien in Tampa.",
        "Alex joins Alexander. Martin and Robin sing.",
        "МОСКВА, Αθήνα, 東京タワー, iPhoneを, مرحبا and नमस्ते.",
        "R2D2, H1N1, COVID-19, 5 μm, 20 °C, β-carotene, 3 × 4 = 12, $5 & 10% © 2020 — “fine”…",
        "Write to ann_lee@example.org, or see example.org/a-b?c=1.",
    ],
)
def test_names_other_alphabets_and_speakable_symbols_are_not_garbled(text):
    assert list(garbled_words(text, text.replace(".", " ").split())) == []
