"""Help as plain text under headings. Typer's boxes would double the time to start, and read badly aloud."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup


def _write_sections(command: Any, context: Any, formatter: Any) -> None:
    sections = defaultdict(list)
    for parameter in command.get_params(context):
        if row := parameter.get_help_record(context):
            plain = f"{parameter.param_type_name.capitalize()}s"
            sections[getattr(parameter, "rich_help_panel", None) or plain].append(row)
    for name, each in getattr(command, "commands", {}).items():
        sections[each.rich_help_panel or "Commands"].append((name, each.help))
    for title in sorted(sections, key=lambda title: title not in {"Arguments", "Options"}):
        with formatter.section(title):
            formatter.write_dl(sections[title])


class Command(TyperCommand):
    format_options = _write_sections  # type: ignore[assignment]


class Group(TyperGroup):
    format_options = _write_sections  # type: ignore[assignment]
