"""What shops write beside a price, in many languages."""

from scrapewatch.values.words import Words

FORMER = Words(r"""
    was\b rrp\b msrp\b srp\b m\.?r\.?p\b list_price list: reg\b regular original(ly|_price) previous compare
    retail_price old_price before\b(?!_(vat|tax|gst)) usually typical_price
    statt\b uvp\b vorher bisher ursprünglich ehem
    alter_preis regulär avant\b au_lieu ancien_prix prix_(conseillé|public|initial|habituel|de_base|normal)
    antes\b precio_(normal|anterior|original|habitual|regular|de_lista) pvpr\b de:$ anziché invece_di listino
    prezzo_(consigliato|precedente|originale) preço_(normal|anterior|original) adviesprijs normale?_?pri
    oorspronkelijk ord\.?_?pris ordinarie tidigare før\b førpris vejl rek\.?_pris ovh\b norm\. běžná bežná
    původní pôvodná před_slevou cena_(regularna|katalogowa|poprzednia) najniższa stara_cena redna_cena
    pre[tț]_vechi prp\b eredeti régi_ár eski_fiyat liste_fiyat старая стара_ц было без_скидки αρχική 原价
    原價 定価 参考価格 通常価格 市场价 정가 소비자가 giá_(gốc|niêm_yết|thị_trường) ราคาปกติ بدلا قبل
    30[-_](days|tage|derniers|jours|días|dias|giorni|dag|dn|dana|zile|nap)\S*(_\w+)?:$ ^van:?$
    (est\.?|estimated|retail|comp\.?|comparable|total|market)_value value:$ valued_at worth\b elsewhere
    market_price wert:$ im_wert valeur valor_(estimado|de_mercado) valore t\.w\.v ter_waarde värde
""")
CURRENT = Words(r"""
    now\b sale\b our_price your_price special_price current_price deal_price only\b today jetzt nur\b
    unser_preis sonderpreis aktueller maintenant notre_prix prix_(actuel|spécial|soldé) ahora precio_actual
    oferta ora\b adesso prezzo_(attuale|scontato|speciale) agora por\b nu\b nå\b nyt\b onze_prijs huidige
    teraz nyní naše_cena naša_cena akciós acum şimdi сейчас со_скидкой новая_цена 现价 售價 特価 販売価格
    판매가 ^voor:?$ (online|web|internet)_?(pri|preis)
""")
SAVING = Words(r"""
    save\b saving you_save discount: (sie_|du_)?spar(en|st|a)?\b ersparnis rabatt économi economi[sz] remise
    réduction ahorr descuento risparmi sconto poupa desconto (je_)?bespaa?r korting oszczędz ušetří ušetrí
    sleva zľava prihran megtakarít säästä экономия выгода скидка знижка 节省 割引 tiết_kiệm وفر coupon
    cashback
""")
CHARGE = Words(r"""
    (shipping|delivery|versand\w*|lieferung|envío|frete)\W+(for_|für_)?(only|nur|por)$ min(imum|\.)_order
    mindest shipping delivery postage p&p orders?_(over|above|of) spend versand lieferung bestellwert
    livraison frais_de port_offert env[ií]o despacho spedizion consegna frete portes entrega verzend bezorg
    frakt fragt levering toimitus dostaw wysyłk doprav poštovn poštnin dostav szállítás livrare
    transport kargo доставк 送料 运费 運費 배송비 vận_chuyển شحن توصيل deposit pfand [eé]co-?part dont\b
    warranty garanti[ae] garanzia protection insurance assurance versicherung гаранти bonus бонус points\b
    ポイント 적립 gift_?(card|wrap) voucher gutschein grundpreis (kg|g|l|ml|liter|m²)_?=$
    (per|au|al|por|za|pro)_(kg|kilo|lit|100)
""")
INSTALMENT = Words(r"""
    \d+_?[x×]_?(de|of|sans_frais)?$ instal+ment payments?_of monthly financ klarna afterpay clearpay affirm
    monatlich raten?\b mtl mensual mensil mensuel cuotas? parcela rata\b raty\b splátk taksit havi\b рассрочк
    кредит в_месяц 月々 分期 trả_góp
""")
PER_UNIT = Words(r"""
    (/|per_|pro_|par_|por_|al_|je_|le_|za_|за_|a_)_?(\d+_?)?(kg|kilo|gr?|lt?|lit[ero]+|[mc]l|oz|fl|lb|к?г|м?л)\b
    /_?(count|ounce|100)
    (/|per_|pro_|par_|por_|al_|im_|a_|в_)_?(mo|mth|month|week|wk|monat|mois|m[eê]se?|maand|lun[aă]|мес(яц)?)\b
    /_?(mnd|mån|md|kk|mies|měs) p/m\b mtl\b monatlich monthly mensual
""")
BEFORE_TAX = Words(r"""
    ex(c|cl|kl|cluding|clusive)?\.?_?(of_)?(vat|tax|gst|btw|mwst|moms|mva|ust) ht\b hors_tax netto
    \+_?(vat|iva|gst|tva|kdv|áfa) zzgl\.?_(\d+_?%_)?(mwst|ust) ohne_mwst sin_iva sem_iva s/_?iva
    iva_(escl|excl) senza_iva br?ez_(dph|ddv|pdv|vat) f[aă]r[aă]_tva без_(ндс|ддс|пдв) nettó alv_0 税抜 税別
    (before|without|plus)_(vat|tax|gst) net_price ex\.?_moms (utan|uden)_moms eks\.?_mva zonder_btw h\.t\.
    iva_no_incl más_iva kdv_hariç χωρίς_φπα 不含税 未稅
""")
AFTER_TAX = Words(r"""
    in(c|cl|kl|cluding)\.?_?(\d+_?%_)?(vat|tax|gst|btw|mwst|moms|mva|ust) ttc\b brutt[oó] iva_incl con_iva
    com_iva [sz]_(dph|ddv|pdv|vat) vč\.?_dph cu_tva tva_inclus с_ндс kdv_dahil 税込
    (with|after)_(vat|tax|gst) (vat|tax|gst)_incl mit_mwst med_moms met_btw t\.t\.c με_φπα (?<!不)含[税稅]
""")
FOLLOWING_CHARGE = Words(r"""
    off\b (shipping|delivery|postage|p&p|versand|versandkosten|rabatt|korting)(_fee|_cost)?\W*$ sparen
    gespart de_(réduction|remise|descuento) di_(sconto|spedizione) cashback d'[eé]co d'achat
""")
MEMBERS = Words(r"""
    (?<!non-)(?<!non_)(?<!non)member club(card|_card|_?pri|_?preis) loyalty prime_(price|member) with_prime
    with_(\w+_)?(card|code|coupon|voucher|trade|app) (?<!non-)(?<!no_)(?<!without_)subscri trade-in
    auto[-_]?(ship|replenish|deliver|refill|reorder) (repeat|recurring)_(deliver|order) deliver(ed|y)?_every
    rewards?_price (student|staff|trade|vip)_price (?<!nicht-)mitglied
    mit_(\w+[-_]?)?(karte|code|gutschein|app) (spar-?)?abo\b abonn adhérent avec_(la_|le_)?(carte|code)
    s[oó]ci(os?)?\b con_(la_)?(tarjeta|carta|cupón|código|codice) suscrip com_(o_)?(cartão|cupom) assinante
    leden(prijs)?\b medlem klubb?(pris|ov) jäsen z_(kodem|kartą|aplikacją) s_(kódem|kartou) pro_členy по_карте
    с_картой по_промокоду з_карткою опт\b 定期 会员 会員 會員 회원
""")
ONCE = Words(r"""
    one[-_]?(time|off)(?!_(fee|charge|offer|pay)) single_(purchase|order) (buy|deliver|order|try|just)_(it_)?once
    non[-_]?(member|subscri) (no|without)_subscri guest_price einmalig\w*_(kauf|liefer|bestell) einmalkauf
    einzelkauf ohne_abo nicht-?mitglied achat_(unique|ponctuel) sans_abonn compra_[úu]nica acquisto_(singolo|unico)
    eenmalig engångsköp engangskø?[bj] jednorazow jednorázov разовая 通常購入 単品
""")
USED = Words(r"""
    used\b pre-?(owned|loved) second[-_]?hand refurb renewed open[-_]box like_new ex-display damaged gebraucht
    b-ware generalüberholt (d')?occasion\b reconditionn usad[oa]s? segunda_mano reacondicionad seminov usat[oi]
    ricondizionat recondicionad tweedehands gebruikt begagna bru[gk]t käytetty używan použit bazar rozbalen
    használt ikinci_el б/у уцен вживан 中古 二手 중고
""")
PREPOSITION = Words(r"(with|for|when|mit|für|avec|pour|con|para|com|met|voor|med|för|z|s|по|с|для)_\w")
