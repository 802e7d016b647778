"""Words that operators use around names, and that are therefore not names. All are folded."""

from aira_chat.language.words import fold

LINKS = set("a o as os e de da do das dos and of the s".split())
COMPANY_FORMS = set("ltda limitada sa me mei epp eireli cia ss spe inc ltd llc".split())

_GRAMMAR = """
    um uma no na nos nas em ao aos para pra pro por pelo pela com sem que qual quais quanto quanta quantos quando quem
    como onde esse essa este esta isso desse dessa deste desta nesse nessa neste nesta ele ela eles dele dela deles seu
    sua meu nosso nossa eu voce vc me se ja nao sim mais menos so mas ou ate desde partir apos agora hoje amanha aqui
    ai la tem ter foi ser era sao estao ta vai fica ficou ficam ficaria seria daria sai favor pode poderia preciso
    quero gostaria oi ola ops opa bom boa dia dias tarde obrigado obrigada todo toda todos cada r verdade certo errado
    errada engano fim final inicio mes meses ano proximo proxima novo nova atual chegou segue veio paga pagar pagaria
    an in on at to for from by with is are was be it its this that they their what which who when how much does i we
    you please can could would should need want now new next end start month months year day current wrong mistake
    coisa algo cancelamento ultimo existe actually starting effective as pay pays
"""
_TRADE = """
    cliente clientes empresa plano planos contrato contratos aditivo cadastro registro fatura faturas preco precos valor
    valores mensalidade franquia excedente minimo teto vencimento vence indice ipca igp m igpm inpc cnpj cep uf mail
    email emails endereco rua avenida av numero bairro cidade estado complemento razao social nome fantasia dados uso
    excel planilha arquivo anexo consumo historico
    desconto implantacao setup data cobranca customer company plan contract amendment invoice price
    prices fee monthly due address street number city name usage history record
    janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro
    january february march april may june july august september october november december
"""
_VERB_STEMS = """
    cadastr registr cri coloc coloqu bot ponh po vincul assin mud troc troqu alter atualiz corrig corrij pass migr
    reajust aplic apliqu aument reduz diminu encerr cancel rescind termin finaliz prorrog renov mostr list simul calcul
    confer compar export adicion inclu remov tir consult busc procur sub sob fech transform convert lanc
"""
_ENDINGS = ("a", "e", "i", "o", "ar", "er", "ir", "ou", "am", "em", "ado", "ada", "ido", "ida")
_ENGLISH_VERBS = """
    register create add put move switch change update correct fix adjust raise increase lower reduce apply terminate
    cancel extend renew show list simulate compare replay export find subscribe sign set
"""
_ORDINARY = (
    LINKS
    | set(f"{_GRAMMAR} {_TRADE} {_ENGLISH_VERBS}".split())
    | {stem + ending for stem in _VERB_STEMS.split() for ending in _ENDINGS}
)


def is_ordinary(word: str) -> bool:
    return fold(word) in _ORDINARY
