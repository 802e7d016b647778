"""A settled model as a draft: its evidence, what the sheet says around it, and the sheet's own mistakes."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import islice

from aira_chat.messages import listed, money, say
from aira_chat.pricing.compiler import CENT
from aira_chat.pricing.findings import Inspector, describe
from aira_chat.pricing.formula.book import Refusal
from aira_chat.pricing.formula.evaluator import Evaluator
from aira_chat.pricing.formula.values import Address, to_text
from aira_chat.pricing.rating import rate
from aira_chat.readers.sheets import context
from aira_chat.readers.sheets.drafting import Doubt, may_be_a_rate, option, proved_draft, scale_question
from aira_chat.readers.sheets.model import Model, ModelFinder
from aira_chat.readers.sheets.words import tags
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding

_MOST_ROWS, _MOST_SHOWN, _MOST_LABELS, _ROWS_ABOVE = 60, 3, 200, 10


class Report:
    def __init__(self, finder: ModelFinder, model: Model, taken_out: tuple[Address, Fraction] | None) -> None:
        """`taken_out` is a setup fee that was in the total, and that the operator says is due only once."""
        self.taken_out = taken_out
        self.finder, self.model, self.book, self.labels = finder, model, finder.book, finder.labels
        self.cells = finder.graph.behind([model.total], stop=[usage.cell for usage in model.usages])
        self.currency = context.currency_of(self.labels, [model.total, *self.cells[:_MOST_LABELS]])
        self.inspector = Inspector(self.book, model.total, finder.cite, self.currency or "BRL")

    def draft(self) -> PlanDraft:
        finder, model = self.finder, self.model
        picks = list(context.picks(finder.graph, self.labels, self.cells))
        name, named_at = self._name([at for at, _ in picks]) or (None, None)
        fees = context.setup_fees(finder.graph, self.labels)
        plain_fee = (
            fees[0] if len(fees) == 1 and fees[0][1] and fees[0][1] > 0 and fees[0][0] not in self.cells else None
        )
        plain_fee = self.taken_out or plain_fee
        draft = proved_draft(
            model.compiled,
            finder.hints,
            finder.cite(model.total),
            name=name,
            currency=self.currency,
            interval=context.interval_of(self.labels, model.total),
            setup_fee=plain_fee and plain_fee[1],
        )
        places = {"name": named_at, "setup_fee": plain_fee and plain_fee[0], **dict(self._places(draft))}
        draft.evidence |= {path: finder.cite(at) for path, at in places.items() if at}
        formulas = [at for at in self.cells if self.book.cell(at).formula]
        draft.findings = [
            Finding.of(
                "info",
                "sheets.found",
                evidence=finder.cite(model.total),
                total=finder.described(model.total),
                usage=listed(finder.described(usage.cell) for usage in model.usages[:6]),
            ),
            *model.findings,
            *self.inspector.findings(model.compiled, formulas),
            *self._rows(),
            *self._blank_prices(),
            *self._forgotten_fees(),
            *(self._pick(at, others) for at, others in picks[:_MOST_SHOWN]),
        ]
        said = tags(self.labels[model.total].text)
        if ("caveat" in said or may_be_a_rate(draft, said)) and "scale" not in finder.hints:
            draft.questions.append(scale_question(finder.described(model.total), finder.cite(model.total)))
        if fees and not plain_fee and "setup" not in finder.hints:
            draft.questions.append(self._setup_question(*fees[0]))
        draft.questions += islice(self._saved_totals(), "saved" not in finder.hints)
        return draft

    def _saved_totals(self) -> Iterator[Question]:
        """Either the workbook was not recalculated, or we calculate it wrongly. Libraries save a zero in every cell."""
        was_calculated = any(cell.formula and cell.value for _, cell in self.book.cells())
        calculator = Evaluator(self.book)
        for at in [self.model.total, *self.model.copies[:_MOST_ROWS]] if was_calculated else ():
            with suppress(Refusal):
                saved, actual = self.book.stored(at), calculator.result(at)
                both = [each for each in (saved, actual) if isinstance(each, Fraction)]
                if saved is not None and both and (len(both) < 2 or abs(saved - actual) > CENT):
                    shown = [self.inspector.money(each) if each in both else describe(each) for each in (saved, actual)]
                    said = {"cell": self.finder.described(at), "saved": shown[0], "actual": shown[1]}
                    options, evidence = [option(say("sheets.follow_formula"), "saved", "ignore")], self.finder.cite(at)
                    yield Question.of(
                        "sheets.saved_differs", path="hints.saved", options=options, evidence=evidence, **said
                    )

    def _name(self, picked: list[Address]) -> tuple[str, Address] | None:
        for at in picked:
            if "plan" in self.labels[at].text.casefold() and (name := self.labels.text(at)):
                return name, at
        return context.title_name(self.labels, self.model.total)

    def _pick(self, at: Address, others: list[str]) -> Finding:
        values = {
            "cell": self.finder.described(at),
            "value": to_text(self.book.stored(at)),
            "evidence": self.finder.cite(at),
        }
        if not others:
            return Finding.of("info", "sheets.assumes", **values)  # type: ignore[arg-type]
        example = f"{self.book.place(at)} = {others[0]}"
        return Finding.of("warning", "sheets.picked", others=listed(others), example=example, **values)  # type: ignore[arg-type]

    def _setup_question(self, at: Address, amount: Fraction | None) -> Question:
        evidence, cell = self.finder.cite(at), self.finder.described(at)
        if at in self.cells:
            options = [
                option(say("sheets.setup_once"), "setup", self.book.full_place(at)),
                option(say("sheets.setup_recurs"), "setup", "no"),
            ]
            return Question.of("sheets.setup_inside", path="hints.setup", options=options, evidence=evidence, cell=cell)
        amounts = {say("sheets.no_setup"): Fraction(0)} | (
            {money(amount, self.currency or "BRL"): amount} if amount and amount > 0 else {}
        )
        options = [
            Option(label=label, edits=[Edit(path="setup_fee", value=to_text(fee))]) for label, fee in amounts.items()
        ]
        return Question.of(
            "sheets.setup_unclear", path="setup_fee", options=options[::-1], evidence=evidence, cell=cell
        )

    def _places(self, draft: PlanDraft) -> Iterator[tuple[str, Address]]:
        """The cell behind each metric, and behind each amount that stands in one cell alone."""
        usage = {each.metric: each.cell for each in self.model.usages}
        holding: dict[Fraction, list[Address]] = defaultdict(list)
        for at in self.cells:
            if (
                isinstance(value := self.book.cell(at).value, Fraction)
                and not self.book.cell(at).formula
                and at not in usage.values()
            ):
                holding[value].append(at)
        amounts: dict[str, Decimal | None] = {"fixed_fee": draft.fixed_fee}
        for index, limit in enumerate(draft.limits):
            amounts |= {f"limits.{index}.{field}": getattr(limit, field) for field in ("minimum", "maximum")}
        for index, charge in enumerate(draft.charges):
            yield f"charges.{index}.metric", usage[charge.metric]
            amounts[f"charges.{index}.included"] = charge.included
            for position, tier in enumerate(charge.tiers):
                fields = ("up_to", "unit_price", "flat_fee", "package_size")
                amounts |= {f"charges.{index}.tiers.{position}.{field}": getattr(tier, field) for field in fields}
        for path, amount in amounts.items():
            if amount and len(cells := holding[Fraction(amount)]) == 1:
                yield path, cells[0]

    def _blank_prices(self) -> list[Finding]:
        usage = {each.cell for each in self.model.usages}
        blank = [at for at in self.cells if at not in usage and at[1:] not in self.book.sheets[at.sheet].cells]
        priced = [at for at in blank if "price" in tags(self.labels[at].row) and not self.labels[at].in_record]
        return [self.inspector.warning("sheets.blank_price", at) for at in priced[:_MOST_SHOWN]]

    def _forgotten_fees(self) -> list[Finding]:
        """Prices typed just above the total that no formula reads."""
        graph, total = self.finder.graph, self.model.total
        read, found = set(graph.behind(graph.reads)), []
        for row in range(max(1, total.row - _ROWS_ABOVE), total.row):
            at = total._replace(row=row)
            fee, says = self.book.cell(at).value, tags(self.labels[at].row)
            if at not in read and isinstance(fee, Fraction) and fee and "price" in says and "setup" not in says:
                found.append(self.inspector.warning("sheets.unused_price", at, fee))
        return found[:_MOST_SHOWN]

    def _rows(self) -> list[Finding]:
        """Every row of a dragged formula must bill as the plan does. One that was typed over is the sheet's mistake."""
        model, calculator, odd = self.model, Evaluator(self.book), []
        if not model.copies:
            return []
        last = model.copies[-1]
        between = (
            [model.total._replace(row=row) for row in range(model.total.row + 1, last.row)]
            if last.column == model.total.column
            else []
        )
        for at in sorted({*model.copies, *between[:_MOST_ROWS]})[:_MOST_ROWS]:
            cells = {
                u.metric: self.finder.moved(u.cell, model.total, at if at in model.copies else last)
                for u in model.usages
            }
            cells = {
                name: cell._replace(row=at.row) if cell.row == last.row > at.row else cell
                for name, cell in cells.items()
            }
            try:
                billed, usage = calculator.result(at), {name: calculator.result(cell) for name, cell in cells.items()}
            except Refusal:
                continue
            if any(u.offset for u in model.usages) or not all(
                isinstance(x, Fraction) for x in (billed, *usage.values())
            ):
                continue
            planned = rate(model.compiled.plan, usage).exact
            on_grid = all(usage[u.metric] % u.step == 0 for u in model.usages)
            if on_grid and abs(planned - billed) > model.compiled.slack + CENT:
                if at in model.copies:
                    raise Doubt(self.finder.which_total([model.total, at], "sheets.rows_differ"))
                amounts = {"billed": self.inspector.money(billed), "planned": self.inspector.money(planned)}
                odd.append(self.inspector.warning("sheets.odd_row", at, planned - billed, **amounts))
        return odd[:_MOST_SHOWN]
