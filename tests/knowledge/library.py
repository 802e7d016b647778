"""Small documents, and an archive that is easy to fill and to ask."""

from datetime import date

from aira_chat.documents.open import open_document
from aira_chat.errors import ModelFailure
from aira_chat.knowledge.archive import Archive
from aira_chat.subgraphs.knowledge import build_knowledge_graph

ALFA = ("11222333000181", "Alfa Norte Transportes Ltda")
BETA = ("44714927000169", "Clínica Beta Viva Ltda")

ALFA_CONTRACT = """CONTRATO DE RASTREAMENTO

CONTRATADA: Nuvem Clara Sistemas S.A., CNPJ 17.556.953/0001-33.

CONTRATANTE: Alfa Norte Transportes Ltda, CNPJ 11.222.333/0001-81.

CLÁUSULA 1ª – PREÇO. A mensalidade é de R$ 900,00. Cada consulta excedente custa R$ 0,30.

CLÁUSULA 2ª – PAGAMENTO. As faturas vencem no dia 10.

CLÁUSULA 3ª – MORA. O atraso gera multa de 2% e correção pelo IGP-M.

CLÁUSULA 4ª – REAJUSTE. Os preços acompanham o IPCA.

CLÁUSULA 5ª – VIGÊNCIA. De 01/02/2027 a 31/01/2029.
"""
ALFA_AMENDMENT = """PRIMEIRO TERMO ADITIVO

Nuvem Clara Sistemas S.A., CNPJ 17.556.953/0001-33, e Alfa Norte Transportes Ltda, CNPJ 11.222.333/0001-81, ajustam:

1. A partir de 01/08/2027, a mensalidade passa a R$ 1.200,00.
"""
BETA_CONTRACT = """CONTRATO DE AGENDA

Nuvem Clara Sistemas S.A., CNPJ 17.556.953/0001-33, e Clínica Beta Viva Ltda, CNPJ 44.714.927/0001-69, contratam:

1. Os valores são corrigidos anualmente pelo INPC.
2. Vencimento no dia 25.
3. A disponibilidade será de 99,5%.
"""
POLICY = "Política comercial\n\nDescontos acima de 20% exigem aprovação da diretoria.\n"


class Library:
    def __init__(self, store, embedder=None):
        self.store = store
        self.archive = Archive(store, embedder)

    def add(self, name, text, **options):
        file = self.store.files.put(name, text.encode(), options.get("thread"))
        return self.archive.add(file, open_document(name, text.encode()), actor="ana", **options)

    def filled(self):
        self.add("a.txt", ALFA_CONTRACT, customer=ALFA)
        self.add("b.txt", BETA_CONTRACT, customer=BETA)
        self.add("politica.txt", POLICY)
        return self

    def ask(self, *questions, thread="t", models=None, web=None, today=date(2027, 9, 1)):
        """Asks each in turn, and gives the last answer."""
        graph = build_knowledge_graph(self.archive, models, web, lambda: today)
        asked = [
            {"question": one, "thread": thread, "history": list(questions[:at])} for at, one in enumerate(questions)
        ]
        return [graph.invoke(one) for one in asked][-1]

    def found(self, question, **options):
        return [hit.passage.evidence.quote for hit in self.archive.search(question, **options).hits]


class Embedder:
    """Stands for a model: a text's vector says which of a few groups of words it holds."""

    def __init__(self, name="toy", groups=(("IPCA", "carestia"), ("vencem",))):
        self.name, self.groups, self.down = name, groups, False

    def embed(self, texts):
        if self.down:
            raise ModelFailure("fora do ar")
        return [[*(float(any(word in text for word in group)) for group in self.groups), 0.1] for text in texts]
