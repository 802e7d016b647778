"""What needs a look before approval, the costliest first."""

import streamlit as st

from aira_chat.messages import money, number, say
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan
from aira_chat.ui.review.state import Review
from aira_chat.ui.text import capital, show
from aira_chat.ui.translation import restated, with_months_named

_MOST_IN_FULL = 8


def show_findings(review: Review) -> None:
    findings = review.proposal.findings
    if not findings:
        return
    with st.container(gap="xxsmall"):
        for index, finding in enumerate(findings[:_MOST_IN_FULL]):
            with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="center"):
                show(capital(_with_cost(review, finding)), f"note {finding.severity}")
                if finding.evidence and finding.evidence.file_id and review.proposal.files:
                    key = review.key(f"finding {index}")
                    st.button(say("ui.look"), key, on_click=review.look_at, args=(finding.evidence,), size="small")
        if rest := findings[_MOST_IN_FULL:]:
            warnings = number(sum(finding.severity != "info" for finding in rest))
            with st.expander(say("ui.more_findings", count=number(len(rest)), warnings=warnings)):
                st.dataframe({say("ui.finding"): [restated(finding.message) for finding in rest]}, row_height=52)


def _with_cost(review: Review, finding: Finding) -> str:
    text = with_months_named(restated(finding.message))
    if not finding.cost:
        return text
    plans = (plan for write in review.proposal.writes for plan in (write.after, *write.plans) if isinstance(plan, Plan))
    currency = next((plan.currency for plan in plans), "BRL")
    return f"{text} {say('ui.at_stake', cost=money(finding.cost, currency))}"
