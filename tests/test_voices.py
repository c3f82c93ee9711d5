"""What the narrator says for a text, and which voice says it."""

import json
import re

import numpy as np
import pytest
from scipy.signal import resample_poly

from vidid.english.aloud import as_spoken
from vidid.errors import InputError, ModelError
from vidid.models.cache import cache_root
from vidid.models.narrator import Narrator
from vidid.narration.voices import default_voice, script_language, warn_if_foreign
from vidid.progress import Collector, Reporter
from vidid.records import Description
from vidid.settings import VOICE


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("A portrait of Henry VIII.", "A portrait of Henry the eighth."),
        ("Elizabeth I meets Ramesses II.", "Elizabeth the first meets Ramesses the second."),
        ("Chapter IV: World War I, at XII.", "Chapter four: World War one, at twelve."),
        ("Malcolm X and I see an X-ray of John V. Smith.", "Malcolm X and I see an X-ray of John V. Smith."),
        ("A tag reads $49.95.", "A tag reads forty nine dollars ninety five cents."),
        ("It is 8:00. She sat.", "It is eight o'clock. She sat."),
        (
            "Ms. Li & Sam Jr. wait on Elm St. in the 1990s.",
            "Miz Li and Sam junior wait on Elm Street in the nineteen nineties.",
        ),
        ("From 1939–1945, 5 km.", "From nineteen thirty nine to nineteen forty five, five kilometers."),
    ],
)
def test_english_is_put_as_it_is_read_aloud(written, spoken):
    assert as_spoken(written) == spoken


@pytest.mark.parametrize(
    ("text", "stated", "voice"),
    [
        ("Rain.", "en", VOICE),
        ('Siobhan opens the door. Text reads: "Bienvenue à Paris."', "en", VOICE),
        ("Une femme ouvre la porte. Un homme la regarde.", "en", "fr_FR-siwis-medium"),
        ("Chuva.", "pt-PT", "pt_PT-tugão-medium"),
        ("Regn.", "nb", "no_NO-talesyntese-medium"),
        ("下雨。", "cmn", "zh_CN-huayan-medium"),
    ],
)
def test_the_default_voice_follows_the_script_s_language(text, stated, voice):
    assert default_voice(script_language([Description(1, 0, 1, text, text, [], 1, "user", 0)], stated)) == voice


def test_a_language_without_a_default_voice_is_not_read_by_another_s():
    with pytest.raises(InputError, match=r"in Japanese.*--voice"):
        default_voice("ja")


@pytest.fixture(scope="module")
def narrator():
    return Narrator(VOICE, Reporter())


@pytest.fixture
def configured(narrator, tmp_path):
    """The English network, with another voice's configuration."""

    def voice(**changes):
        network = next((cache_root() / "voices").rglob(f"{VOICE}.onnx"))
        (path := tmp_path / "voice.onnx").symlink_to(network)
        config = json.loads(network.with_suffix(".onnx.json").read_text("utf-8"))
        del config["language"]
        path.with_suffix(".onnx.json").write_text(json.dumps(config | changes))
        return Narrator(str(path), Reporter())

    return voice


@pytest.mark.models
def test_a_listener_hears_the_numbers_that_are_written(narrator):
    from transformers import pipeline

    text = "At 8:00, Sam Jr. pays $49.95 for a portrait of Henry VIII. A sign reads: 北京."
    sound = resample_poly(narrator.say([text])[0], 16_000, narrator.rate).astype(np.float32)
    heard = pipeline("automatic-speech-recognition", "openai/whisper-tiny")(sound, generate_kwargs={"language": "en"})
    for words in (
        "(8|eight) o'clock",
        r"junior|jr\.",
        r"\$49\.95|49 dollars,? 95 cents",
        "henry (viii|the (8th|eighth))",
    ):
        assert re.search(words, heard["text"].lower()), heard
    assert not re.search("roman|chinese|zero", heard["text"].lower())


@pytest.mark.models
def test_other_scripts_are_reported_and_accents_and_symbols_are_not(narrator):
    assert narrator.unsayable("Łódź café, 2π, 5 µm: 北京 站 and Привет, किताब.") == ["北京 站", "Привет", "किताब"]


@pytest.mark.models
def test_a_mandarin_voice_reads_chinese_clause_by_clause(configured):
    voice, reporter = configured(espeak={"voice": "cmn"}), Collector()
    assert (voice.language, voice.unsayable("你好，Привет")) == ("zho", ["Привет"])
    assert re.fullmatch(r"ni.*, .*\.", "".join(voice.sounds("你好，世界。")))
    warn_if_foreign(voice, "zh-CN", reporter)
    warn_if_foreign(voice, "en", reporter)
    assert reporter.warnings == ["the voice speaks Chinese, and the script seems to be in English."]


@pytest.mark.models
@pytest.mark.parametrize("kind", ["pinyin", "hebrew"])
def test_a_voice_that_needs_other_phonemes_is_refused(configured, kind):
    with pytest.raises(ModelError, match=f"needs {kind} phonemes"):
        configured(phoneme_type=kind)


@pytest.mark.models
def test_a_voice_that_reads_letters_gets_them_in_lower_case_and_reports_digits(configured):
    letters = {letter: [number] for number, letter in enumerate("_^$ .ми\u0306р")}
    voice = configured(phoneme_type="text", phoneme_id_map=letters, espeak={"voice": "uk"})
    assert (voice.unsayable("Мир мий 42."), "".join(voice.sounds("Мир."))) == (["42"], "мир.")


@pytest.mark.models
def test_a_voice_s_own_diphthongs_and_pace_are_kept(narrator, configured):
    ids = narrator._config["phoneme_id_map"] | {"aɪ": [200]}
    changes = {"phoneme_type": "PhonemeType.ESPEAK", "vowel_clusters": [["a", "ɪ"]], "phoneme_id_map": ids}
    voice = configured(inference={"length_scale": 1.5}, **changes)
    assert voice.sounds("Sky") == ["s", "k", "ˈ", "aɪ", "."]
    assert len(voice.say(["She opens the door."])[0]) > 1.25 * len(narrator.say(["She opens the door."])[0])
