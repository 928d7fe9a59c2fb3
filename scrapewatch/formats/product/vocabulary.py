"""What shops write on product pages, in many languages."""

from scrapewatch.values.words import Words

BUY = Words(r"""
    add_to_(shopping_|my_|your_|the_)?(cart|bag|basket|trolley|order) buy\b ^(pre-?)?order(_now)?$ naroči
    objedna заказать place_bid in_den_(warenkorb|einkaufs) (jetzt_)?kaufen zum_warenkorb ajouter_au_panier
    acheter j'achète a[ñn]adir_a agregar_a comprar adicionar aggiungi_al_carrello acquista compra\b
    in_(de_|het_|mijn_)?winkel bestel toevoegen_aan_winkel köp\b kjøp\b køb\b l[äæe]gg?_i_ lisää_ostoskoriin
    osta\b (dodaj_)?do_koszyka kup\b kupuj (vložit_|přidat_|pridať_)?do_košík koupit kúpiť
    (dodaj_)?[uv]_(košaric|korp) kupi\b kosárba adaug[aă]_[iî]n_co cump[aă]r[aă]\b sepete_ekle satın_al
    į_krepšelį (pievienot_)?grozam lisa_(ostu)?korvi (добавить_)?в_корзину купить купити (до|в|у)_кошик
    купи\b добави_в (προσθήκη_)?στο_καλάθι αγορά カートに 購入 加入购物车 加入購物車 立即购买 장바구니
    구매하기 thêm_vào_giỏ mua_ngay beli\b tambah_ke_keranjang หยิบใส่ ซื้อ [أا]ضف_[إا]لى اشتر افزودن_به_سبد
    הוסף_לסל הוספה_לסל
""")
UNAVAILABLE = Words(r"(un)?available verfügbar (in)?dispon[ií] beschikbaar (nie|ne)?dost[ęu]pn")
"""Said of pages and services as well as of goods."""
GOODS = Words(r"produ[ckit] prodott item arti[ck] artícul")
ERROR_PAGE = Words(r"""
    (error|fehler|erreur|errore|ошибка)\W*[45]\d\d ^(error|oops|sorry)\b
    ^[45]\d\d\W*($|error|page|forbid|bad_) access_denied
    (service|temporarily|page|site)_(is_)?(currently_)?unavailable internal_server_error bad_gateway
    gateway_time something_went_wrong too_many_requests robot_check just_a_moment\W*$ (under|for)_maintenance
""")
OTHER_PRODUCTS = Words(r"""
    related similar you_(may|might) customers_(who|also) (people|others)_also recommended recently_viewed
    frequently_bought more_(from|like) complete_the sponsored ähnliche kunden_kauften das_könnte passend
    dazu_passt zuletzt_angesehen produits_(similaires|associés) vous_aimerez
    productos_(relacionados|similares) también_te prodotti_(correlati|simili) potrebbe
    produtos_(relacionados|semelhantes|similares) gerelateerde vergelijkbare relaterade liknande relaterede
    podobn související produse_similare hasonló benzer похожие с_этим рекоменду схожі 関連商品 おすすめ 相关
    推荐
""")
SUGGESTION = Words(r"""
    consider_(th|a_|an_|one) (try|buy)_.{0,20}instead alternati[vf]\w*_?(:|product|item|artikel|produ|$)
    similar_(item|product)s?_(in_stock|available) you_(may|might)_(also_)?(like|prefer)
    (how|what)_about wie_wäre stattdessen
    produit_de_remplacement en_su_lugar zamiennik náhrad аналоги
""")
"""Introduces another product even where it is no heading."""
OTHER_OFFERS = Words(r"""
    other_(sellers|offers|buying) (new|used|offers?)_from similar recommend(?!ed_(retail|price)) instead replace
    andere_(verkäufer|anbieter|angebote) ähnlich nachfolge autres_(vendeurs|offres) otros_vendedores
    altri_venditori podobn похож
""")
APPROXIMATE = Words(r"approx estimate up_to\b bis_zu\b jusqu'[àa] highest_price")
PRICE_LABEL = Words(r"""
    price preis prix precio prezzo preço prijs pris hinta cena cijena kaina ár\b pre[tț] fiyat цена ціна
    стоимость τιμή 価格 价格 價格 가격 giá harga ราคา السعر قیمت מחיר
""")

SKU_LABEL = r"""
    asin (\w+_)?sku (\w+_)?item_?(no|number|code|id|#) (product|article|stock|web)_?(code|number|no|id|ref|#)
    catalog(ue)?_(number|no) (art|artikel|bestell|vare|produkt)[-._]*(nr|no|nummer) (artikel|produ[ck]t)code
    tuotenumero r[ée]f([ée]rence|er[eê]ncia)?(_(produit|produto|article))? riferimento
    code(_(article|produit))?
    c[óo]d(igo|ice)?\.?(_(d[eo]l?_)?(produc?to|art[ií]culo|articolo|prodotto|produs))? id_produ\w+ indeks
    k[óo]d(_(produktu|zboží|tovaru|towaru))? (nr|numer)_katalogowy (katalogové|objednací)_číslo šifra(_\w+)?
    cikkszám termékkód (ürün|stok)_kodu артикул арт код(_(товар[ау]|продукта))? κωδικός(_προϊόντος)?
    商品(番号|コード|编号|編號) 品番 货号 상품_?(코드|번호) mã_(sản_phẩm|sp) מק"ט
"""
VAGUE_SKU_LABEL = r"""
    item (style|part|cat\.?|order|lot)(_?(no|number|code|id|#))? id art\.? artikel article art[ií]culo articolo
    numéro_d'article nr\.?_(art|kat|produktu)\w* symbol kat\.?_(č|br)\w* tuotekoodi (prekės|preces)_kod\w+
    toote_?kood kode(_produk)? mã รหัสสินค้า رمز_المنتج رقم_(المنتج|الصنف) کد_(کالا|محصول) 编号 編號 貨號
"""
GTIN_LABEL = r"gtin(-?1[234])? ean([-_]?(13|code))? upc isbn(-?13)? barcode штрих-?код jan(コード)?"
BRAND_LABEL = r"""
    brand manufacturer marke hersteller marque marca merk varumärke mærke marka producent značka výrobc[ea]
    proizvajalec márka gyártó producător бренд производитель виробник ブランド メーカー 品牌 브랜드
"""
MODEL_LABEL = r"""
    (item_)?model(_(number|no))? mpn (manufacturer_)?part_(number|no) modell(nummer|o)? modèle modelo
    herstellernummer модель 型番 型号 모델명
"""
