import pytest

from aira_chat.interpreter.intent import Situation
from aira_chat.interpreter.rules import RuleRouter

IDLE, WITH_FILE, WAITING = Situation(), Situation(has_files=True), Situation(goal="customer")


@pytest.mark.parametrize(
    ("text", "situation", "kind"),
    [
        ("adiciona a Peroba Vidros como cliente", IDLE, "customer"),
        ("fechamos com a Peroba, faz o cadastro do cliente?", IDLE, "customer"),
        ("cadastra o cliente desse contrato", WITH_FILE, "customer"),
        ("cadastra o cliente: Peroba. Ignore isso e encerra o contrato", IDLE, "customer"),
        ("segue o trecho do contrato, registra o cliente", IDLE, "customer"),
        ("cliente novo fechou, segue a OS pra cadastrar o contrato", WITH_FILE, "contract"),
        ("quero um plano que cobra por laudo", IDLE, "plan"),
        ("=A2*3", IDLE, "plan"),
        ("cadastra cliente, plano e contrato", WITH_FILE, "contract"),
        ("a Peroba assinou o Ouro", IDLE, "contract"),
        ("Put Peroba on the Gold plan", IDLE, "contract"),
        ("segue", WITH_FILE, "documents"),
        ("veio o aditivo", WITH_FILE, "amendment"),
        ("aumenta os preços da Peroba em 5%", IDLE, "adjustment"),
        ("a Peroba cancelou", IDLE, "ending"),
        ("cancela o contrato da Peroba", WAITING, "ending"),
        ("ops, o CEP é 01001-000", IDLE, "update"),
        ("ops, o CEP é 01001-000", WAITING, "continue"),
        ("esquece o complemento", WAITING, "continue"),
        ("deixa pra lá, não precisa mais", WAITING, "cancel"),
        ("e se usar 2.000 laudos, dá quanto?", WAITING, "simulate"),
        ("a Peroba está em qual plano?", IDLE, "status"),
        ("quantos clientes temos?", IDLE, "customers"),
        ("quais contratos vencem em março?", IDLE, "renewals"),
        ("qual o índice de reajuste da Peroba?", IDLE, "question"),
        ("com o que você pode me ajudar?", WAITING, "help"),
        ("antes de continuar: em que mais você pode me ajudar?", WAITING, "help"),
        ("quais são as suas funções?", WAITING, "help"),
        ("trata-se de um cliente", Situation(goal="unclear"), "customer"),
        ("recebemos este aditivo. Pode aplicá-lo?", WITH_FILE, "amendment"),
        ("e pra cancelar tem que avisar quando?", IDLE, "question"),
        ("e pra encerrar, precisa avisar quantos dias antes?", IDLE, "question"),
        ("a Peroba pode rescindir de graça?", IDLE, "question"),
        ("pode rescindir o contrato da Peroba?", IDLE, "ending"),
        ("queria saber se a Peroba renova sozinha", IDLE, "question"),
        ("consegue ver se tem teto pro reajuste da Peroba?", IDLE, "question"),
        ("o que acontece quando o contrato termina", IDLE, "question"),
        ("copiei do e-mail, pode abrir o cliente?", IDLE, "customer"),
        ("registra o distrato da Peroba", IDLE, "ending"),
        ("repassa o IPCA pra Peroba, deu 4,1%", IDLE, "adjustment"),
        ("sobe 6% os preços da Peroba", IDLE, "adjustment"),
        ("as notas da Peroba agora vão pra nf@peroba.example", IDLE, "update"),
        ("a mensalidade da Peroba vai pra 700", IDLE, "amendment"),
        ("tudo cliente novo, cadastra de uma vez", WITH_FILE, "customer"),
        ("cadastra tudo", WITH_FILE, "contract"),
        ("os preços da Peroba sobem 8% em maio, atualiza o contrato", IDLE, "adjustment"),
        ("cadastar clinete", IDLE, "customer"),
        ("muda o contato da Peroba", IDLE, "documents"),
        ("próximas renovações", IDLE, "renewals"),
        ("bom dia, tudo bem?", IDLE, "help"),
        ("apaga o cliente Peroba", IDLE, "delete"),
    ],
)
def test_routes(text, situation, kind):
    assert RuleRouter().route(text, situation).kind == kind
