"""The sandbox as a script would use it: plain requests."""

import threading
from contextlib import closing

import httpx
import pytest

from aira_chat.api_client.connect import connect
from aira_chat.api_client.writer import Writer
from aira_chat.errors import AiraError
from aira_chat.sandbox.app import Sandbox
from aira_chat.sandbox.server import SandboxServer
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from tests.api_client.records import TAX_ID, contract, create, customer, plan, propose, results, tax_id


@pytest.fixture
def client(store):
    return httpx.Client(base_url="http://localhost/v1", transport=Sandbox(store.engine))


@pytest.fixture
def new_customer(store, database):
    return connect(database, store).payloads(create(customer()))[0].body


def test_a_customer_is_validated_and_made_once(client, new_customer):
    account = new_customer["paymentAccount"]
    for bad, place in [
        ({"externalId": "11.222.333/0001-81"}, "externalId"),
        ({"name": " "}, "name"),
        ({"nickname": "x"}, "nickname"),
        ({"paymentAccount": account | {"taxId": "11222333000182"}}, "paymentAccount.taxId"),
        ({"paymentAccount": account | {"zipCode": "123"}}, "paymentAccount.zipCode"),
        ({"paymentAccount": account | {"emails": []}}, "paymentAccount.emails"),
    ]:
        response = client.post("/customers/", json=new_customer | bad)
        assert (response.status_code, response.json()["message"].partition(":")[0]) == (422, place)

    made = client.post("/customers/", json=new_customer | {"externalId": "crm-7"}).json()
    repeats = [new_customer, {"externalId": "crm-7", "name": "Outra"}]
    assert [client.post("/customers/", json=body).status_code for body in repeats] == [409, 409]
    assert client.get("/customers/by-external-id/crm-7").json() == client.get(f"/customers/{made['id']}").json() == made
    [held] = client.get("/payment-accounts/by-customer", params={"customerId": made["id"]}).json()["items"]
    assert held["legalEntity"] == account
    other_cnpj = {"name": "x", "paymentAccount": account | {"taxId": tax_id(1)}}
    assert client.put(f"/customers/{made['id']}", json=other_cnpj).status_code == 422


def test_a_contract_must_name_what_exists_and_is_made_once(client, new_customer):
    made = client.post("/customers/", json=new_customer).json()
    plan_id = client.post("/plans/", json=plan().model_dump(mode="json")).json()["id"]
    terms = {"startDate": "2027-02-01", "planIds": [plan_id]}
    body = {"customerId": made["id"], "paymentAccountId": made["paymentAccounts"][0]["id"], "contract": terms}
    bad_terms = [
        {"planIds": ["x"]},
        {"endDate": "2027-01-31"},
        {"replaces": "x"},
        {"paymentSettings": {"scheduledPaymentDay": 32}},
    ]
    bad = [{"customerId": "x"}, {"paymentAccountId": "x"}, *({"contract": terms | each} for each in bad_terms)]

    assert [client.post("/contracts/", json=body | each).status_code for each in bad] == [422] * 6
    assert [client.post("/contracts/", json=body).status_code for _ in range(2)] == [201, 409]


def test_a_falling_total_or_a_repeated_name_is_refused_and_leaves_no_meter(client):
    falling = {
        "metric": "Uso",
        "mode": "volume",
        "tiers": [{"up_to": "100", "flat_fee": "1000"}, {"unit_price": "1.1"}],
    }
    refused = client.post("/plans/", json={"name": "Queda", "charges": [falling]})
    assert (refused.status_code, "R$ 111,10" in refused.text) == (422, True)
    assert [client.post("/plans/", json={"name": name}).status_code for name in ("Básico", "BASICO")] == [201, 409]
    assert client.get("/resources/").json() == {"items": [], "hasMore": False}


def test_odd_requests_get_a_status_and_never_a_traceback(client):
    requests = [
        ("GET", "/nothing", None, 404),
        ("GET", "/customers/%00", None, 404),
        ("GET", "/customers/?limit=101", None, 422),
        ("GET", "/customers/?offset=99999999999999999999", None, 422),
        ("GET", "/customers/?search=%25_%00'", None, 200),
        ("GET", "/payment-accounts/by-customer", None, 404),
        ("DELETE", "/customers/x", None, 405),
        ("POST", "/plans/", b"{", 422),
        ("POST", "/plans/", b'{"name": "P", "fixed_fee": 1.5}', 422),
        ("POST", "/contracts/", b"\xff\xfe", 422),
    ]
    assert [client.request(*each[:2], content=each[2]).status_code for each in requests] == [
        each[3] for each in requests
    ]


def test_every_field_of_our_records_is_kept(store, database):
    platform = connect(database, store)
    two_emails = customer(emails=["a@x.example", "b@x.example"])
    packages = {"metric": "Volume em R$", "meter": "tpv", "aggregation": "max", "step": "0.01", "included": "0.5"}
    packages["tiers"] = [{"up_to": "0", "flat_fee": "1"}, {"unit_price": "0.000000000001", "package_size": "2.5"}]
    limit = {"covers": ["Volume em R$"], "with_fixed_fee": True, "minimum": "500", "maximum": "900"}
    rich = plan(currency="USD", interval="year", setup_fee="99.9", charges=[packages], limits=[limit])
    terms = contract(due_days=0, renews_on="2099-02-01", adjustment_index="IGP-M")

    outcomes = Writer(platform, store).run(propose(platform, two_emails, rich, terms), "ana")

    assert [(outcome.outcome, outcome.detail) for outcome in outcomes] == [("written", "")] * 3
    assert platform.find_customer(TAX_ID).record.record() == two_emails
    assert (platform.find_plan("Corporativo").record, platform.contracts().items[0].record) == (rich, terms)


@pytest.fixture
def server():
    with closing(Store.open(Settings())) as store, SandboxServer(store, 0, key="sandbox-key") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_another_installation_reaches_it_over_http(server, tmp_path):
    url = f"http://127.0.0.1:{server.server_port}"
    settings = Settings(home=tmp_path / "other", platform_url=url, platform_key="sandbox-key")
    with closing(Store.open(settings)) as store:
        platform = connect(settings, store)
        assert (
            results(Writer(platform, store).run(propose(platform, customer(), plan(), contract()), "ana"))
            == ["written"] * 3
        )
        assert connect(Settings(), store).customers().items == []
        with pytest.raises(AiraError, match="Escolha outra com --port"):
            SandboxServer(store, server.server_port)
    assert server.server_address[0] == "127.0.0.1"


def test_the_server_turns_away_a_wrong_key_and_web_pages(server):
    key = {"X-API-KEY": "sandbox-key"}
    sent = [key, {}, {"X-API-KEY": "other"}, key | {"Host": "site.test"}, key | {"Origin": "https://site.test"}]
    with httpx.Client(base_url=f"http://127.0.0.1:{server.server_port}", trust_env=False) as client:
        assert [client.get("/v1/plans/", headers=each).status_code for each in sent] == [200, 401, 401, 403, 403]
