"""The words that documents use for parties. All are folded (lower case, no accents), and may be small patterns."""

import re


def either(*groups: str) -> str:
    """A pattern for any of the comma-separated phrases. A space stands for any run of white space."""
    phrases = [phrase.strip() for group in groups for phrase in re.split(r",\s", group) if phrase.strip()]
    return "(?:" + "|".join(phrase.replace(" ", r"\s+") for phrase in sorted(phrases, key=len, reverse=True)) + ")"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Roles

CUSTOMER_ROLES = either("""
    contratante, contrante, cliente, tomadora?(?: d[eo]s? servicos?)?, licenciad[ao], licenciatari[ao],
    sublicenciad[ao], locatari[ao], sublocatari[ao], inquilin[ao], compradora?, adquirente, assinante, aderente,
    pagadora?, sacad[ao], destinatari[ao], constituinte, comodatari[ao], arrendatari[ao], franquead[ao], segurad[ao],
    estipulante, anunciante, patrocinadora?, mutuari[ao], devedora?, subscritora?, usuari[ao], consumidora?,
    expositora?, depositante, embarcadora?, don[ao] da obra, encomendante, consulente, cessionari[ao], mentorad[ao],
    orgao gerenciador, quem pagou, titular da (?:conta|assinatura|licenca), account holder, customer, client,
    licensee, buyer, purchaser, subscriber, lessee, tenant, payer, advertiser, franchisee, contracting party
""")
PROVIDER_ROLES = either("""
    contratad[ao], subcontratad[ao], prestadora?, prestadora? d[eo]s? servicos?, licenciante, licenciadora?,
    locadora?, sublocadora?, vendedora?, fornecedora?, fornecedora? (?:beneficiari|registrad)[ao], beneficiari[ao],
    favorecid[ao], cedente, constituid[ao], comodante, arrendadora?, arrendante, franqueadora?, seguradora, operadora,
    provedora?, patrocinad[ao], mutuante, credora?, depositari[ao], empreiteir[ao], detentora?, vencedora?,
    adjudicatari[ao], credenciad[ao], quem recebeu, provider, service provider, vendor, supplier, licensor, seller,
    lessor, landlord, contractor, payee, franchisor, remit to
""")
OTHER_ROLES = either(r"""
    interveniente, interveniente[\s-]anuente, anuente, fiadora?, garantidora?, avalista, sacador(?:/avalista)?,
    testemunha, corretora?, intermediari[ao], intermediadora?, guarantor, witness
""")
ANY_ROLE = f"(?:{CUSTOMER_ROLES}|{PROVIDER_ROLES}|{OTHER_ROLES})"
# Headings of a form under which a company is never the customer.
OTHER_HEADINGS = either("""
    referencias?(?: (?:comerciai?[sl]|bancarias?))?, dados bancarios, banco, contador[a]?, contabilidade,
    transportadora?, escritorio (?:contabil|de contabilidade), parceir[ao], revenda, revendedora?, canal, indicacao,
    indicad[ao] por, administradora, controladora, holding, remetente, fabricante, concorrente, partner, reseller,
    parent company, bank, referred by, expedidor, recebedor
""")
JOB_TITLES = either(
    "compradora?, vendedora?, usuari[ao], operadora, corretora?, assinante"
)  # in a form, often a person
ISSUER = either("emitente, emit, emissor[a]?, emitid[ao] por, issuer, issued by")
BILLING_HEADINGS = either(r"""
    (?:dados|informacoes|empresa|cnpj|entidade|unidade) (?:de|a|pa?ra|p/)\s*(?:[ao] )?(?:faturamento|cobranca|faturar),
    dados (?:para|pra|p/) (?:a )?(?:emissao d[ae] )?(?:nota(?: fiscal)?|nfs?-?e?),
    quem (?:\w+ e )?paga(?=\s*(?::|$|\n)), a quem sera faturad[ao],
    (?:faturar|faturad[ao]|cobrar) (?:para|a|de|contra), (?:bill|billed|sold|invoice)[\s-]to,
    billing (?:entity|information|details), responsavel pelo pagamento
""")
# On the slip of a bank transfer the sender pays, whereas an invoice is paid by whom it is sent to.
TRANSFER_TITLES = either("""
    comprovante (?:d[eo] )?(?:envio de )?(?:pix|ted|doc|transferencia|pagamento|deposito),
    (?:pix|ted|transferencia) (?:enviad|realizad|recebid|efetuad)[ao]
""")
TRANSFER_FROM = either("(?:conta (?:de )?)?origem, remetente, conta debitada, de")
TRANSFER_TO = either("(?:conta (?:de )?)?destino, destinatari[ao], recebedora?, conta creditada, para")
NAMING = either("""
    doravante, denominad[ao]s?, designad[ao]s?, chamad[ao]s?, dit[ao]s?, referid[ao]s?, simplesmente, por diante,
    em diante, adiante, a seguir, hereinafter, referred to as
""")

# What a sentence says of the company that comes next, or of the one just named. Positive is the customer's side.

_MONEY_NEXT = r"(?=[^\n]{0,70}(?:r\$|valor|quantia|importancia|remunera|pagamento|honorario|mensalidade))"
TAKES_OVER = 1  # the company succeeds another, on whichever side that one stood
BEFORE_A_PARTY = {
    either(r"""
        (?:cede|cedeu|cedid[ao]s?|transfere|transferiu|transferid[ao]s?|repassa)(?: \w+){0,8}? (?:a|ao|para),
        (?:incorporad|sucedid|substituid|assumid|absorvid)[ao]s? (?:por|pel[ao]), (?:assigned|transferred) to,
        assigns(?: \w+){0,5}? to, merged into
    """): TAKES_OVER,
    either(r"""
        (?:fatur|cobr)\w+ (?:\w+ ){0,5}?(?:contra|em nome d[ae]|pel[ao] filial|para a filial|[an]a filial|no cnpj),
        (?:notas?|nfs?|nfs?-e|boletos?) (?:\w+ ){0,6}?(?:contra|em nome d[ae]|no cnpj),
        (?:notas?|nfs?|nfs?-e|boletos?) (?:\w+ ){0,6}?(?:para|pra|pro|pela|na) (?:[ao] )?(?:filial|matriz|cnpj),
        emit(?:ir|a|e) (?:\w+ ){0,2}?em nome d[ae], (?:fatur|cobr)(?:ar|e|em) (?:para|pra|pro|n[ao]|d[ae]),
        fatura (?:para|pra|pro|n[ao]),
        (?:invoice|bill)(?: to)?(?= (?:our|the)\b),
        quem (?:paga|pagara|vai (?:pagar|contratar|assinar)|contrata|contratara|assina o contrato) (?:e|sera|vai ser),
        (?:invoices?|billed) (?:\w+ ){0,3}?(?:issued|addressed|made out) to
    """): 3,
    either(r"""
        (?:fech|assin)(?:amos|ei|ou|ado)(?: \w+){0,3}? com, fech(?:amos|ei), ganhamos,
        vend(?:emos|i)(?: \w+){0,3}? (?:para|pra|pro), receb(?:emos|i) d[aeo],
        (?:poe|coloca|bota|faz|emite|deixa) (?:n[ao]|pel[ao]|em nome d[ao]), usa(?:r)?, cadastr(?:a|e|ar|em|o da),
        registr(?:a|e|ar), register, onboard, ordered by, por conta e ordem d[aeo],
        (?:closed|signed)(?: \w+){0,3}? with, (?:prestad|fornecid|vendid|licenciad)[ao]s? (?:a|ao|para),
        (?:presta(?:ra)?|fornece(?:ra)?|licencia|concede|vende)(?: \w+){0,8}? (?:a|ao|para), pag[ao]s? pel[ao],
        devid[ao]s? pel[ao], contratad[ao]s? pel[ao], (?:proposta|orcamento|cotacao)(?: comercial)? (?:para|a),
        (?:prepar|elabor)ad[ao] para, prepared for, (?:quote|proposal) for, contadore?s? d[ae],
        o cliente (?:de fato|real|mesmo)(?:\W+\w+){0,5}? e, please use,
        o (?:cnpj )?(?:certo|correto|novo) e, (?:segue[m]?|sao|estao) (?:abaixo )?(?:os )?dados(?: del[ae]s)?,
        dados (?:del[ae]s|(?:para|pra|pro|p/) (?:o )?(?:contrato|cadastro)),
        (?:somos|sou) (?:[ao]s? )?(?:administradora?|sindic[ao]|procuradora?) d[aeo],
        cobrar(?:a|ao) d[aeo], (?:will|shall) (?:invoice|bill|charge), (?:agindo|atuando|contrata\w*) em nome d[aeo]
    """, rf"receb(?:era|erao|eu|e) d[aeo]{_MONEY_NEXT}"): 2,
    either(r"""
        pagar(?:a|ao|emos)?(?: \w+){0,3}? (?:a|ao), em favor d[ae], contrata(?:r|mos|cao(?: direta)? d[ae])?,
        compr(?:amos|ou|ara) d[aeo],
        (?:prestad|fornecid|operad|desenvolvid|emitid|oferecid|mantid|elaborad|atendid)[ao]s? (?:por|pel[ao]),
        (?:provided|operated|powered|prepared) by, (?:pay|payable to), via, autoriz(?:o|amos),
        (?:assinad|gerad|processad|certificad|enviad)[ao] (?:\w+ )?(?:(?:pela|na) plataforma|atraves d[ao]),
        (?:gerad|processad|certificad|hospedad)[ao] (?:por|pel[ao]), copyright,
        (?:um )?(?:produto|servico|marca) d[ao], nos d[ao], aqui (?:e )?d[ao], propriedade d[ae]
    """): -2,
    either(r"""
        com (?:a )?(?:interveniencia|anuencia) d[aeo], em face d[aeo], indica(?:d[ao]|cao) (?:por|pel[ao]|d[aeo]),
        quem (?:nos )?indicou foi, (?:com |tem )patrocinio d[aeo], subcontratacao d[aeo],
        (?:depositad[ao]s?|deposito|conta(?: corrente)?) (?:n[ao]|d[ao]),
        (?:controlad|administrad|subsidiari)[ao] (?:por|pel[ao]|d[ao]),
        (?:integrante|pertence(?:nte)?|parte) (?:d?o|ao) grupo,
        (?:por|pel[ao]) (?:sua|seu) (?:\w+ )?(?:soci[ao]|administradora?|procuradora?|controladora|gestora|sindic[ao]),
        (?:nao|nunca) (?:\w+ ){0,2}?(?:fatur|cobr|us|cadastr|emit)\w+(?: \w+){0,3}?,
        (?:don.t|do not|never) (?:invoice|bill|use), (?:e )?nao (?:e )?(?:para|pra|n[ao]|d[ao]|[ao]), em vez d[aeo],
        (?:parceir[ao]|revenda|concorrente|contador[a]?|contabilidade),
        (?:fornecedor|prestador|sistema) (?:atual|anterior|antigo), (?:antig[ao]|anterior)(?: cnpj)?,
        cnpj (?:antigo|anterior|errado|baixado)(?: era)?, desconsider\w+(?: \w+){0,2}?, ignor[ae]r?(?: \w+){0,2}?,
        sucessora d[ae], incorporou, subcontratar
    """): -3,
}  # fmt: skip
AFTER_A_PARTY = {
    either(r"""
        (?:recebera|deve receber) (?:\w+ ){0,2}?(?:notas|faturas|boletos|cobrancas),
        (?:contra|em nome d[ae]) (?:[ao] )?(?:qual|quem) (?:\w+ ){0,2}?(?:emitid|faturad)[ao]s?
    """): 3,
    either("""
        pagar(?:a|ao), pagam?, (?:se )?(?:obriga|compromete)(?:-se)? a pagar, devera pagar, remunerara, contrata,
        contratou, (?:resolve|deseja|quer|vai|decidiu) contratar, adere, aderiu, adquire, assinou, fechou, aceitou,
        aprovou, aceita a proposta, (?:shall|will|agrees to) pay, pays, subscribes, hires, engages,
        (?:sera|deve ser) faturada, assume (?:o contrato|os pagamentos), arcara, custeara, pagou,
        (?:confessa|reconhece) dever,
        (?:em contrapartida )?desembolsara,
        (?:e a |sera a )?(?:unica )?responsavel pelos? pagamentos?,
        (?:e|sera) quem (?:paga|pagara|vai pagar|contrata|esta contratando|assina)
    """): 2,
    either("""
        prestar(?:a|ao), presta, fornecera, fornece, licencia, concede, vende, executara, disponibilizara?,
        disponibiliza, cobrara, emitira, entregara, oferece, apresenta, propoe,
        declara (?:ter recebido|que recebeu),
        (?:se )?(?:obriga|compromete)(?:-se)? a (?:prestar|fornecer|executar|entregar),
        (?:shall|will|agrees to) (?:provide|deliver|perform|invoice), grants, provides, passa a (?:prestar|fornecer)
    """, f"recebera{_MONEY_NEXT}"): -2,
    either(r"""
        (?:e |foi )?(?:[ao] |noss[ao] )?(?:parceir[ao]|revenda|contador[a]?|concorrente),
        (?:que|quem) (?:nos )?indicou, indicou, (?:foi|esta|sera) (?:baixad|encerrad|incorporad|extint|desativad)[ao],
        (?:esta|estava) errado, e (?:o )?(?:antigo|nosso),
        nao (?:deve|pode|sera) (?:\w+ ){0,2}?(?:faturad|usad|cobrad)[ao], nao vale mais, mas (?:ess|est)[ae] nao,
        (?:so|apenas) (?:indicou|intermediou|intermedia)
    """): -3,
}  # fmt: skip
BILLED_ELSEWHERE = (
    r"(?:fatur|cobr)\w+:?\s(?:\w+\s){0,4}(?:contra|para|via|pel[ao]|nome\sd[ao]|a)\s(?:[ao]\s)?"
    + either("revenda, parceir[ao], agencia, holding, controladora, interveniente, administradora, distribuidora?")
)
# In the sentence of a CNPJ that has no role, these words may mean that it is the one to register after all.
RIVAL_CLAIMS = either(r"""
    faturar, faturad[ao]s?, faturamento, faturas, notas? fisca\w+, boletos, (?<!de\s)cobrancas?,
    quem (?:paga|pagara|vai pagar),
    invoices?, billed, leia-se, (?:o|cnpj) (?:correto|certo), passa a ser, novo cnpj
""")
# Soon after a CNPJ, these say that its company is no more; just before it, the next that it was billed by mistake.
EXTINCT = either("""
    (?:foi|esta|ta|sera|ja|como) (?:baixad|encerrad|incorporad|extint|inapt|suspens)[ao], (?:dei|deu|demos|deram) baixa,
    nao existe mais, (?:was|been) (?:merged|dissolved|closed|cancell?ed), no longer exists
""")
MISBILLED = either(r"""
    (?:receb(?:emos|i)|veio|vieram|cheg(?:ou|aram)|sa(?:iu|iram)|continua\w*) (?:\w+ ){0,4}?(?:em|no) nome d[aeo],
    emitiram, faturaram, cobraram
""")
OURS = either("""
    noss[ao] (?:cnpj|empresa|chave|conta), nossos dados, (?:meu|our|my) (?:cnpj|tax id|company),
    somos d?[ao](?! (?:administradora|sindic[ao]|procuradora?) d[aeo]\\b)
""")
PAYMENT_DETAILS = either("pix, chave, deposito, transferencia, ted, comissao")
BUYER_VOICE = either(r"""
    (?:pedido|ordem|autorizacao) de (?:compras?|fornecimento), purchase order, nota de empenho,
    (?:queremos|gostaria(?:mos)? de|desejamos|vamos|decidimos|quero) (?:contratar|assinar|aderir|fechar|seguir com),
    (?:aceitamos|aprovamos|aceite d)a? (?:a )?(?:sua )?proposta, proposta (?:esta )?(?:aprovada|aceita),
    (?:solicit\w+ a|interesse na) contratacao,
    (?:nossos|meus|segue[m]?(?: os)?) dados (?:para|pra|p/|cadastrais|de faturamento),
    (?:facam|fazer) (?:o )?nosso cadastro, (?:podem?|favor) (?:faturar|emitir),
    dados (?:\w+ )?(?:na|da) (?:minha )?assinatura,
    (?:vamos ficar|ficamos) com o plano, (?:mand|envi|emit)\w+ (?:o boleto|a nota) (?:para|pra) (?:nos|mim|a gente),
    pagaremos, solicitamos [ao] (?:aumento|upgrade|cancelamento|ativacao|instalacao),
    (?:pedido|solicitacao) de (?:cotacao|proposta|orcamento), we (?:would like|want) to (?:buy|order|subscribe),
    please invoice
""")
TO_SUPPLIERS = either(r"""
    (?:aos?(?: nossos)?|prezados?|caros?|senhores) fornecedor(?:es)?(?!\s+e\b|,\s?(?:client|parceir)),
    somos (?:seus clientes|clientes? (?:de voces|d[ao] (?:seu|sua)))
""")
SELLER_VOICE = either("""
    noss[ao]s? (?:proposta|honorarios|servicos|planos?|plataforma|precos|sistema|clientes?),
    agradecemos (?:a|pela) (?:escolha|preferencia|confianca), fornecedor(?:es)?, pix, pedi(?:u|ram) (?:o )?nosso,
    nos pagam?, executiv[ao] de (?:contas|vendas), (?:cnpj|dados) (?:del[ae]s?|de voces), seu cnpj, fech(?:ei|amos),
    our (?:proposal|fees|services)
""")
# Signs that the customer is not the one company in the text: it is anyone, or its data is still to come.
CUSTOMER_ELSEWHERE = either(r"""
    (?:prezad|car)[ao]s?(?:\(a\))? (?:cliente|assinante), para (?:pagamento|deposito):, cnpj:\n[^\n:\0]{1,30}:,
    direitos reservados, fale conosco, (?:vai|vao|fic\w+ de) (?:mandar|enviar|passar) os? (?:dados|cnpj|documentos?)
""")
SELLER_TITLES = either("""
    proposta, orcamento, fatura, recibo, boleto, nota fiscal(?! em nome| para), tabela de precos,
    termos? (?:de uso|de servico|e condicoes|gerais), condicoes gerais, politica de, aviso de cobranca,
    extrato de (?:consumo|uso|utilizacao|cobranca), proposal, quote, invoice, price list, terms (?:of|and)
""")
NEUTRAL_TITLES = either("""
    contrato(?! social| assinado), minuta, acordo, instrumento, ordem de servico, comunicado, cotacao, aviso, resultado
""")
# What a buyer publishes about its suppliers.
NOTICE_TITLES = either(r"""
    extrato(?! (?:d[eo] )?cadastr), sumula, (?:aviso|resultado|termo|ato) d[aeo] (?:ratific|homolog|adjudic|licit)\w+,
    (?:aviso|resultado) d[aeo] (?:julgamento|pregao|dispensa|inexigibilidade|contratacao|resultado|concorrencia)
""")
ADDRESSEE = either("a/c, aos cuidados d[aeo], para(?=\\s*:), to(?=\\s*:), attn")
CLOSINGS = either("""
    atenciosamente, att, atte, abracos?, abs, um abraco, cordialmente, saudacoes, sds, obrigad[ao]s?, grat[ao],
    sem mais, (?:best|kind) regards, regards, best, thanks, thank you, cheers, sincerely
""")
OTHER_SIDE = either("""
    d[eo] outro(?: lado)?, de outra parte, por outro lado, e a (?:empresa|pessoa juridica|sociedade|firma)
""")
REPRESENTED = either("""
    representad[ao]s? (?:neste ato )?(?:por|pel[ao]s?|na forma), neste ato,
    por seus? (?:socio|diretor|procurador|representante), represented by
""")
PEOPLE_HEADINGS = either(r"""
    representantes?(?: lega(?:l|is))?, responsave(?:l|is)(?: lega(?:l|is))?, socios?(?:[\s-]administrador)?,
    quadro societario, procurador[a]?, legal representative
""")
THROUGH = either("""
    por intermedio d[aeo], atraves d[aeo], por meio d[aeo], orgao d[aeo], vinculad[ao] a[o]?, representad[ao] pel[ao]
""")
RENAMED = either(r"""
    pass(?:a|ou) a (?:se chamar|chamar-se|se denominar|denominar-se|girar|ser),
    (?:nova|atual) (?:denominacao|razao)(?! (?:social )?d[ae]), (?:agora|hoje) (?:e|se chama), chama-se,
    mudou (?:de nome |o nome |a razao social )?para, alter\w+ (?:a |sua )?(?:razao|denominacao)(?: social)? para,
    now (?:called|named), renamed
""")
FORMERLY = either("""
    (?:antes|anteriormente) (?:denominad|chamad)[ao], (?:antiga|anterior) (?:denominacao|razao social), antiga,
    (?:nome|razao social) anterior,
    (?:nova|atual) (?:denominacao|razao)(?: social)? d[ae], formerly(?: known as)?
""")
CNPJ_TO_COME = either(r"""
    amanha, depois, pendente, em breve, a (?:definir|informar|confirmar|preencher),
    (?:nao|ainda nao) (?:informado|tem|temos|tenho|saiu|veio|mand\w+|pass\w+), em (?:constituicao|abertura),
    vai (?:mandar|passar|enviar), ficou de, aguardando, tbd, tbc, pending, to follow, n/a
""")
# Said after a CNPJ, these give it to someone else; said near one, the next say that the right one has not come.
DISOWNED = either("""
    (?:es[st][ea]|isso|aquele|cnpj|numero|que|mas)(?: ai| aqui)? (?:nao )?(?:eh?|era) (?:[ao] )?(?:d[aeo]s?|nosso|meu),
    nao (?:e|eh|era) (?:ess[ea]|est[ea]|(?:o )?del[ae]s?), (?:cnpj|numero) errado, pertence a[o]?, belongs to,
    (?:that|this)(?: one)?(?: is|.s) (?:not|our|their|the wrong)
""")
THIRD_PARTIES = either("""
    contadora?, contabilidade, advogad[ao], fornecedora?, concorrente, parceir[ao], revenda, outra empresa,
    cnpj d[ao] (?:escritorio|administradora|banco), accountant, vendor, supplier, reseller
""")
AWAITED = either(r"""
    o d(?:[ao] \w+|el[ae]s?) (?:\w+ ){0,3}?(?:ainda|depois|amanha|nao),
    ainda nao (?:me |nos )?(?:mand|pass|envi|inform)\w+
""")

# Names

CAPITAL_FORMS = word_set("sa me mei epp slu inc limitada advogados")  # common words too, unless capitalised
PUBLIC_HEADS = either("""
    municipio, prefeitura, camara municipal, camara de vereadores, secretaria, fundo (?:municipal|estadual),
    ministerio, tribunal, procuradoria, superintendencia, assembleia legislativa, defensoria,
    consorcio (?:inter)?(?:municipal|publico), governo d[eo], comando, universidade (?:federal|estadual),
    instituto (?:federal|nacional|de previdencia|municipal), servico autonomo, autarquia municipal,
    conselho (?:regional|federal), departamento (?:municipal|estadual|nacional), fundacao municipal,
    agencia (?:municipal|nacional)
""")
PRIVATE_HEADS = either("""
    associacao, condominio, cooperativa, fundacao, instituto, sindicato, igreja, paroquia, federacao, confederacao,
    universidade, consorcio, companhia, clube, irmandade, santa casa, cartorio, tabelionato, colegio, hospital
""")
QUALIFIERS = either(r"""
    (?:devidamente |regularmente )?(?:inscrit|cadastrad|registrad)[ao], pessoa juridica, com sede, sediad[ao],
    estabelecid[ao], com inscricao, (?:com |sob o |de |portador[a]? do )?c\.?n\.?p\.?j, cgc,
    sociedade (?:empresaria|anonima|limitada|por|de economia), associacao civil, (?:entidade|associacao) sem fins,
    empresa (?:publica|privada|individual), empresari[ao] individual, microempreendedor, autarquia,
    (?:ente|orgao|entidade) (?:d[aeo]|public[ao]),
    a (?:brazilian )?(?:company|corporation), enrolled, tax id
""")
NOT_IN_NAMES = word_set("""
    empresa firma entre celebram fazem firmam partes contrato aditivo proposta extrato pelo pela anexo clausula
    numero considerando que cnpj cpf cep mf tax id brazilian inscrita inscrito sob razao denominacao assunto subject fwd
    prezado prezada prezados prezadas senhores sr sra cadastra cadastre cadastrar cadastrem add atenciosamente att ao
    their whose cujo aos doravante denominada denominado neste nesta
""")
# Everyday words that end a name typed in lower case, and that are no part of one when they open a sentence.
OPENERS = word_set("""
    cadastro registra registre registrar register create cria crie criar inclui incluir adiciona adicionar adicione
    favor please segue seguem oi ola hi hello fechamos fechei recebemos recebi obrigado obrigada esse essa este esta
    isso aqui ai eh um uma as os pra pro is it its for with to from by our called chama chamada como ora foi fica
    ficam tem tambem mas sim ok quero preciso pode ser sera certo correto caro cara troque mude altera altere corrige
    corrija atualiza atualize nao re enc ref nome lado parte presente dados fechado assinado eu nos nosso nossa meu
    minha seu sua novo nova identificacao qual
""")
# How a sentence about a visit or a talk opens, before "com a Alfa" or "na Alfa".
ENCOUNTERS = either(r"\w{2,}(?:ei|ou|amos|emos|imos|aram), estive, fui, reuniao, visita, conversa, call, negocio")

# Addresses

STREET_TYPES = either("""
    rua, avenida, av, avda, alameda, travessa, trav, praca, pca, rodovia, rod, estrada, estr, viela, beco, ladeira,
    servidao, esplanada, cais, s[qhcbr][ns], shi[ns], sh[cl][ns], scrn, sclrn, sgan, sgas, srt?v[ns], saus?, saun,
    sep[ns], sia, sig, saan, cl[ns]w?, qn[a-z]
""")
LOOSE_STREET_TYPES = either(r"""
    r, al, tv, pc, est, via, largo, linha, quadra, qd, q, setor, fazenda, sitio, chacara, praia, parque, acesso,
    anel viario, marginal, boulevard, passagem, calcada, vila, br(?=[\s-]?\d{3}), nucleo, povoado, gleba, loteamento,
    q[eilrs](?=\s\d)
""")
COMPLEMENTS = either("""
    salas?, sls?, conjuntos?, conj, cjto, cj, andar(?:es)?, blocos?, bl, torre, apartamento, apto?, ap, lojas?, lj,
    galpao, galpoes, casa(?! [a-z]{3}), edificio, edif, ed, predio, pavimento, piso, terreo, sobreloja, fundos,
    frente, altos, anexo, box, modulo, unidade, quadra, qd, lotes?, lt, km, caixa postal, cx, condominio, cond,
    armazem, pavilhao, mezanino, subsolo, cobertura, parte, ala, suite, floor, room
""")
ADDRESS_ENDS = either(r"""
    neste ato, inscrit[ao], cadastrad[ao], registrad[ao], c\.?n\.?p\.?j, cpf, doravante, representad[ao],
    denominad[ao], dit[ao], e-?mail, tel, telefone, fone, celular, whatsapp, contato, pessoa juridica, inscricao,
    e de outro, e do outro, mediante, onde, endereco eletronico, hereinafter, phone, e passa, e o, e a, mas, que,
    codigo postal
""")
# How much an address is worth as the company's own, by the last of these words before it.
ADDRESS_CUES = {
    either(r"""
        passa(?:ra|ndo)?(?: a ser| a| para), (?:nov[ao]|atual) (?:endereco|sede),
        (?:endereco|sede) (?:nov[ao]|atual|corret[ao]|cert[ao]), mud\w+ (?:\w+ ){0,4}?(?:para|pra),
        transferid[ao] para, agora (?:e|fica\w*|estamos|estao), moved to, new address, o certo e
    """): 4,
    either(r"""
        sede(?: e foro)?, sediad[ao], fiscal, estabelecid[ao], estabelecimento, domicilio, (?<=[\0)],\s)instalad[ao],
        (?:firma|empresa) (?:e|fica) (?:em|de|n[ao]), registered (?:office|address), head\s?(?:office|quarter\w+)
    """): 3,
    either(r"""
        endereco, end, logradouro, address, cobranca, faturamento, situad[ao], localizad[ao], fica[m]?, ficamos,
        estamos, estao, aqui (?:em|n[ao]), based in, located, cep, postcode, postal code, continuamos, permanece,
        (?<=\0,\s)domiciliad[ao], funciona,
        (?:el[ae]s sao|somos|la) de, (?:loja|fabrica|escritorio|predio)(?: del[ae]s?)? e (?:em|n[ao])
    """): 2,
    either(r"""
        residente, residencia\w*, (?:e |(?<!\0,\s))domiciliad[ao], mor[ao], reside, residing, home, entregas?, entregar,
        natural d[aeo], nascid[ao], entregues?, instalacao, instalad[ao]s?, obra,
        imove(?:l|is)(?: \w+){0,3}?(?: (?:situad|localizad)[ao]s?)?,
        local d[aeo] \w+, (?:prestad|executad|realizad)[ao]s? n[ao], evento, coleta, ship[\s-]?to,
        shipping(?: address)?, delivery(?: address)?, (?:antig[ao]|anterior)(?: endereco| sede)?, deixa(?:ra)?,
        deixou, sai(?:u|mos|ram) d[ao], foro, (?<!\be\s)comarca, cartorio, correspondencia,
        nosso (?:endereco|escritorio), (?:executiv[ao]|consultora?|gerente) (?:de contas|de vendas|comercial)
    """): 0,
}  # fmt: skip

# E-mails

SENT_BILLS = either("""
    faturas?, faturamento, notas?, nfs?, nfs?-?e, xml, boletos?, cobrancas?, financeiro, contas a pagar, invoices?,
    billing, accounts payable
""")
NOT_THEIR_MAIL = either(r"""
    duvidas?, suporte, sac, ouvidoria, comprovantes?, contesta\w+, chamados?, encarregado, dpo, privacidade,
    vendedor[a]?, consultor[a]?, executiv[ao], operador, testemunha, pix, devolv\w+, fale conosco, support,
    questions, account (?:manager|executive), sales rep, owner
""")
FREE_MAIL = word_set("gmail hotmail outlook yahoo uol bol terra icloud live ig")
