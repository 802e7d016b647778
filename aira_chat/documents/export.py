"""A plan as a workbook with live formulas, for finance to check. Reading it back gives an equal plan."""

import io
from decimal import Decimal
from typing import TYPE_CHECKING

from aira_chat.messages import listed, say
from aira_chat.schemas.records import Charge, Limit, Plan
from aira_chat.schemas.workbook import PLAN_MARK

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

_WIDTHS = (44, 16, 16, 16, 16, 16, 16, 18)


class Formula(str):
    """Only this is ever written as a formula: a metric's name that starts with "=" stays text."""


def export_plan(plan: Plan) -> bytes:
    from openpyxl import Workbook
    from openpyxl.workbook.defined_name import DefinedName

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = say("export.sheet")
    for name, cells in _Layout(plan, sheet).write().items():
        book.defined_names[f"{PLAN_MARK}{name}"] = DefinedName(f"{PLAN_MARK}{name}", attr_text=f"{sheet.title}!{cells}")
    for letter, width in zip("ABCDEFGH", _WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


class _Layout:
    """From the top: the plan's terms, the usage to type in, each charge's tiers, the limits and the total."""

    def __init__(self, plan: Plan, sheet: "Worksheet") -> None:
        self.plan, self.sheet, self.row = plan, sheet, 0
        self.money = f'"{"R$" if plan.currency == "BRL" else plan.currency}" #,##0.00##########'

    def line(self, *values: str | Decimal | None, bold: bool = False, money: str = "", skip: int = 0) -> int:
        """Writes the next row and returns its number. `money` names the columns that hold amounts."""
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
        from openpyxl.styles import Font

        self.row += 1 + skip
        for letter, value in zip("ABCDEFGH", values, strict=False):
            cell = self.sheet[f"{letter}{self.row}"]
            cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value) if isinstance(value, str) else value
            if isinstance(value, str) and not isinstance(value, Formula):
                cell.data_type = "s"
            if bold:
                cell.font = Font(bold=True)
            if letter in money:
                cell.number_format = self.money
        return self.row

    def write(self) -> dict[str, str]:
        """Returns the cells that a reader needs, by name."""
        from openpyxl.styles import PatternFill

        plan = self.plan
        name = self.line(say("export.plan"), plan.name, bold=True)
        currency = self.line(say("export.currency"), plan.currency)
        interval = self.line(say("export.interval"), plan.interval, say(f"pricing.every_{plan.interval}"))
        setup = self.line(say("export.setup_fee"), plan.setup_fee, money="B")
        fee = self.line(say("export.fixed_fee"), plan.fixed_fee, money="B")
        header = self.line(*say("export.usage_columns").split(";"), bold=True, skip=1)
        usage = {}
        for metric in plan.metrics:
            first, *others = (charge for charge in plan.charges if charge.metric == metric)
            step = min(charge.step for charge in (first, *others))
            usage[metric] = f"$B${self.line(metric, Decimal(0), first.meter, first.aggregation, step)}"
            self.sheet.cell(self.row, 2).fill = PatternFill("solid", fgColor="FFF2CC")
        amounts: list[tuple[frozenset[str | None], str]] = [(frozenset([None]), f"B{fee}")]
        amounts += [(frozenset([c.metric]), self.charge(c, usage[c.metric])) for c in plan.charges]
        for limit in sorted(plan.limits, key=lambda limit: len(limit.scope)):
            covered = [cell for scope, cell in amounts if scope <= limit.scope]
            amounts = [pair for pair in amounts if pair[1] not in covered] + [(limit.scope, self.limit(limit, covered))]
        exact = self.line(say("export.exact"), Formula(f"={'+'.join(cell for _, cell in amounts)}"), money="B", skip=1)
        self.line(say("export.total"), Formula(f"=ROUND(B{exact},2)"), bold=True, money="B")
        rows = {"name": name, "currency": currency, "interval": interval, "setup_fee": setup, "total": exact}
        metrics = {"usage": f"$A${header + 1}:$E${header + len(usage)}"} if usage else {}
        return {key: f"$B${row}" for key, row in rows.items()} | metrics

    def charge(self, charge: Charge, usage: str) -> str:
        self.line(charge.metric, say(f"export.{charge.mode}"), bold=True, skip=1)
        included = self.line(say("export.included"), charge.included)
        units = f"$B${self.line(say('export.billable'), Formula(f'=MAX(0,{usage}-B{included})'))}"
        header = self.line(*say("export.tier_columns").split(";"), bold=True)
        for row, tier in enumerate(charge.tiers, header + 1):
            first, last = row == header + 1, tier.up_to is None
            tests = [f"{units}>B{row}"] * (not first) + [f"{units}<=C{row}"] * (charge.mode == "volume" and not last)
            inside = f"MAX(0,{units if last else f'MIN({units},C{row})'}-B{row})"
            billed = f"ROUNDUP(G{row}/F{row},0)" if tier.package_size else f"G{row}"
            self.line(
                say("export.tier", number=row - header),
                Decimal(0) if first else Formula(f"=C{row - 1}"),
                say("export.no_limit") if last else tier.up_to,
                tier.unit_price,
                tier.flat_fee,
                tier.package_size,
                Formula(f"={inside}") if charge.mode == "graduated" else _when(tests, units),
                _when(tests, f"E{row}+D{row}*{billed}"),
                money="DEH",
            )
        return f"B{self.line(say('export.subtotal'), Formula(f'=SUM(H{header + 1}:H{self.row})'), money='B')}"

    def limit(self, limit: Limit, covered: list[str]) -> str:
        names = [say("export.fixed_fee")] * limit.with_fixed_fee + limit.covers
        self.line(say("export.limit", covers=listed(names)), bold=True, skip=1)
        amount = f"B{self.line(say('export.sum'), Formula('=' + '+'.join(covered)), money='B')}"
        if limit.minimum is not None:
            amount = f"MAX({amount},B{self.line(say('export.minimum'), limit.minimum, money='B')})"
        if limit.maximum is not None:
            amount = f"MIN({amount},B{self.line(say('export.maximum'), limit.maximum, money='B')})"
        return f"B{self.line(say('export.subtotal'), Formula(f'={amount}'), money='B')}"


def _when(tests: list[str], value: str) -> Formula:
    test = f"AND({','.join(tests)})" if tests[1:] else "".join(tests)
    return Formula(f"=IF({test},{value},0)" if test else f"={value}")
