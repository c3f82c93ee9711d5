"""Text files in the encodings that people have."""

import pytest

from vidid.errors import InputError, UsageError
from vidid.media.text import read_records, read_text


def cue(line):
    return f"1\r\n00:00:01,000 --> 00:00:02,000\r\n{line}\r\n\r\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "film.srt"


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("A naïve young man opens the door.", "cp1252"),
        ("Él señaló la puerta.", "cp1252"),
        ("Schöne Grüße", "cp1252"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Съешь же ещё этих мягких французских булок.", "cp1251"),
        ("Съешь же ещё этих мягких французских булок.", "koi8-r"),
        ("Καλημέρα, τι κάνεις σήμερα;", "cp1253"),
        ("Günaydın, bugün nasılsın? Teşekkürler.", "cp1254"),
        ("שלום, מה שלומך היום?", "cp1255"),
        ("مرحبا، كيف حالك اليوم؟", "cp1256"),
        ("こんにちは、お元気ですか。", "shift_jis"),
        ("你好，我们今天去哪里？", "gbk"),
        ("你好，我們今天去哪裡？", "big5"),
        ("안녕하세요, 오늘 어디 가세요?", "euc-kr"),
    ],
)
def test_a_code_page_is_guessed_with_a_notice(line, encoding, path):
    path.write_bytes(cue(line).encode(encoding))
    notices = []
    assert read_text(path, notice=notices.append, flag="--subs-encoding") == cue(line)
    assert len(notices) == 1
    assert "--subs-encoding" in notices[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["Hello.", "naïve", "好"])
def test_unicode_is_read_without_a_notice(line, encoding, path):
    path.write_bytes(cue(line).encode(encoding))
    assert read_text(path, notice=pytest.fail) == cue(line)


@pytest.mark.parametrize("text", ["", "你好"])
def test_the_shortest_utf8_files_are_read(text, path):
    path.write_bytes(text.encode())
    assert read_text(path, notice=pytest.fail) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("line", ["naïve", "Él señaló"])
def test_a_first_accent_may_come_late_in_a_long_file(line, encoding, path):
    text = cue("Hello there, you.") * 10_000 + cue(line)
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("line", ["naïve", "Él señaló"])
def test_a_given_encoding_is_used_without_a_notice(line, path):
    path.write_bytes(cue(line).encode("cp1252"))
    assert read_text(path, "cp1252", pytest.fail) == cue(line)


def test_records_are_read_in_the_given_encoding(path):
    path.write_text('"Iñigo"\n', "cp850")
    assert read_records(path, str, "cp850") == ["Iñigo"]


def test_a_file_that_is_not_in_the_given_encoding_is_refused(path):
    path.write_text("naïve", "cp1252")
    with pytest.raises(InputError, match=r"film\.srt: is not in utf-8.*--subs-encoding"):
        read_text(path, "utf-8", flag="--subs-encoding")


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_a_usage_error(name, path):
    path.write_text("Hello.")
    with pytest.raises(UsageError, match=f"--encoding {name}: no such encoding"):
        read_text(path, name)


@pytest.mark.parametrize("content", [b"PG\0\0", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", bytes(range(256))])
def test_a_binary_file_is_refused(content, path):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"film\.srt: not a text file"):
        read_text(path)
