"""Themes are files. Each gives three colours, and a style for each tone that text can take."""

from pathlib import Path

from msgspec import Struct
from rich.color import Color, ColorParseError, ColorType
from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.theme import BUILTIN_THEMES, Theme

from evoundo_engine.errors import BadInput, did_you_mean
from evoundo_tui.bundled import bundled
from evoundo_tui.config import config_folder, read_settings


class _ThemeFile(Struct, frozen=True, forbid_unknown_fields=True):
    dark: bool = True
    background: str = ""
    foreground: str = ""
    accent: str = ""
    styles: dict[str, str] = {}


def theme_files() -> dict[str, Path]:
    """By name. One of the user's replaces a bundled one of the same name."""
    folders = (bundled("themes"), config_folder() / "themes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.[tT][oO][mM][lL]"))}


class Palette(dict[str, Style]):
    """The style of each tone, or of several such as `"bad bold"`. What a theme leaves out is as in dark or light."""

    def __init__(self, name: str) -> None:
        files = theme_files()
        if name not in files:
            hint = did_you_mean(name, files) or f" There are {', '.join(files)}."
            raise BadInput(f'There is no theme "{name}".{hint}')
        own = read_settings(files[name], _ThemeFile)
        base = read_settings(bundled("themes") / ("dark.toml" if own.dark else "light.toml"), _ThemeFile)
        for tone in own.styles.keys() - base.styles.keys():
            raise BadInput(f'{files[name]}: there is no style "{tone}".{did_you_mean(tone, base.styles)}')
        try:
            background, foreground, accent = (
                Color.parse(getattr(own, field) or getattr(base, field))
                for field in ("background", "foreground", "accent")
            )
            self._tones = {tone: Style.parse(style) for tone, style in (base.styles | own.styles).items()}
        except (ColorParseError, StyleSyntaxError) as error:
            raise BadInput(f"{files[name]}: {error}.") from None
        self._tones |= {"accent": Style(color=accent), "name": Style(bold=True)}
        self._plain = Style(color=foreground, bgcolor=background)
        self.theme = _textual_theme(name, own.dark, background, foreground, accent)

    def __missing__(self, tones: str) -> Style:
        styles = [self._tones[tone] if tone in self._tones else Style.parse(tone) for tone in tones.split()]
        style = self[tones] = Style.chain(self._plain, *styles)
        return style


def _textual_theme(name: str, dark: bool, background: Color, foreground: Color, accent: Color) -> Theme:
    """For the few of Textual's own widgets that we use, such as text fields."""
    if background.type is ColorType.DEFAULT:
        return BUILTIN_THEMES["ansi-dark" if dark else "ansi-light"]
    ground, ink, primary = (color.get_truecolor().hex for color in (background, foreground, accent))
    label = name.encode().hex()  # it becomes a CSS class, which a file's name may not be fit for
    return Theme(label, primary, accent=primary, foreground=ink, background=ground, surface=ground, dark=dark)
