"""The last line: the main keys or, until the next key, a notice."""

from collections.abc import Sequence

from textual import events

from evoundo_tui.actions import Offer, offers
from evoundo_tui.widgets.canvas import Canvas
from evoundo_tui.widgets.lines import Line, Span, fit, toned, width_of, wrap

_ALWAYS = ("back", "help", "quit")


class Footer(Canvas):
    DEFAULT_CSS = "Footer { height: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.notice: Line = ()
        self._shown: list[Offer] = []

    def tell(self, notice: Line) -> None:
        if notice or self.notice:
            self.notice = notice
            self.styles.height = min(len(self._notice_lines(self.app.size.width)), 5)
            self.redraw()

    def lines(self, width: int, height: int) -> Sequence[Line]:
        if self.notice:
            return [toned(fit([" ", *line], width), "bar") for line in self._notice_lines(width)]
        hinted = [offer for offer in offers(self.screen) if offer.binding.description]
        fixed = [offer for name in _ALWAYS for offer in hinted if offer.binding.action == name]
        order = {name: rank for rank, name in enumerate(getattr(self.screen, "HINTS", ()))}
        others = [offer for offer in hinted if offer not in fixed]
        others.sort(key=lambda offer: order.get(offer.binding.action, len(order)))
        while others and sum(width_of(_hint(offer)) for offer in others + fixed) > width:
            others.pop()
        self._shown = others + fixed
        return [toned(fit([span for offer in self._shown for span in _hint(offer)], width), "bar")]

    def _notice_lines(self, width: int) -> list[Line]:
        return list(wrap(self.notice, width - 2))

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for offer in self._shown:
            if (x := x - width_of(_hint(offer))) < 0:
                self.app.call_next(self.app.run_action, offer.binding.action, offer.node)
                return


def _hint(offer: Offer) -> list[Span]:
    return [(f" {offer.keys[0]} ", "accent bold"), (f"{offer.binding.description} ", "dim")]
