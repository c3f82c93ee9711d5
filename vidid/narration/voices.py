"""Which voice speaks a script."""

from collections.abc import Sequence
from functools import cache

from langcodes import Language
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from vidid.errors import InputError
from vidid.models.narrator import Narrator
from vidid.progress import Reporter
from vidid.records import Description
from vidid.settings import VOICE

DEFAULT_VOICES = [
    VOICE,
    *"""ca_ES-upc_ona-medium cs_CZ-jirka-medium cy_GB-gwryw_gogleddol-medium da_DK-talesyntese-medium
    de_DE-thorsten-medium el_GR-rapunzelina-low es_ES-davefx-medium es_MX-ald-medium fa_IR-amir-medium
    fi_FI-harri-medium fr_FR-siwis-medium hi_IN-pratham-medium hu_HU-anna-medium is_IS-salka-medium it_IT-paola-medium
    ka_GE-natia-medium kk_KZ-issai-high lb_LU-marylux-medium lv_LV-aivars-medium ml_IN-meera-medium
    ne_NP-google-medium nl_NL-pim-medium nl_BE-nathalie-medium no_NO-talesyntese-medium pl_PL-gosia-medium
    pt_BR-faber-medium pt_PT-tugão-medium ro_RO-mihai-medium ru_RU-denis-medium sk_SK-lili-medium sl_SI-artur-medium
    sv_SE-nst-medium sw_CD-lanfrica-medium tr_TR-dfki-medium uk_UA-lada-x_low vi_VN-vais1000-medium
    zh_CN-huayan-medium""".split(),
]
"""Of two for one language, the first is taken unless the script's region is the other's."""
SURE_LANGUAGE = 0.5
"""The probability at which a script is taken to be in another language than English."""


def script_language(script: Sequence[Description], stated: str = "en") -> str:
    """English is what an index states when nobody has said, and the user's own lines may be in any language."""
    if stated != "en":
        return stated
    language, probability = _identifier().classify(" ".join(line.text for line in script))
    return language if probability > SURE_LANGUAGE and language != "zxx" else "en"  # which stands for no language


def default_voice(language: str) -> str:
    wanted = Language.get(language)
    by_locale = {Language.get(name.partition("-")[0]): name for name in DEFAULT_VOICES}
    able = [locale for locale in by_locale if _is_same_language(str(locale), language)]
    if not able:
        advice = "Name a Piper voice with --voice."
        raise InputError(f"the script is in {wanted.display_name()}, for which there is no default voice. {advice}")
    return by_locale[next((locale for locale in able if locale.territory == wanted.territory), able[0])]


def warn_if_foreign(narrator: Narrator, language: str, reporter: Reporter) -> None:
    if not _is_same_language(narrator.language, language):
        spoken, written = (Language.get(tag).display_name() for tag in (narrator.language, language))
        reporter.warning(f"the voice speaks {spoken}, and the script seems to be in {written}.")


def _is_same_language(first: str, second: str) -> bool:
    """As Mandarin is Chinese, and Bokmål Norwegian."""
    codes = (Language.get(tag).prefer_macrolanguage().language for tag in (first, second))
    return len({"no" if code == "nb" else code for code in codes}) == 1


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
