"""A name is found in its other spellings, and no ordinary word is taken for it."""

import pytest

from capture.study.brands import Brand
from citepanel.analysis.matching.names import NameFinder


def found(names, text, **options):
    finder = NameFinder([Brand(name=name) for name in names])
    return [
        (names[seen.brand], text[seen.start : seen.end]) for seen in finder.find(text, **options)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Maison Vérité", "Try [MAISON VERITE] or [maison verite] or [Maison Verité]."),
        ("Maison Verite", "[Maison Vérité] and [Maison Ve\u0301rite\u0301]"),
        ("Nestlé S.A.", "[Nestle] is big. [Nestlé SA] too."),
        ("L'Oréal", "[L’Oreal] or [LOreal]"),
        ("Ørsted A/S", "[Orsted] or [Oersted]"),
        ("Müller GmbH & Co. KG", "[Mueller], [Muller]"),
        ("Şişli Diş", "[Sisli Dis]"),
        ("Hòa Phát", "[Hoa Phat] makes steel"),
        ("Bao Viet", "Tập đoàn [Bảo Việt] là"),
        ("Пятёрочка", "[Пятерочка]"),
        ("Harbor Ledger (M) Sdn Bhd", "[Harbor Ledger]: [HarborLedger], [harborledger]."),
        ("Harbor Ledger Sdn Bhd", "[Harbor Ledger Sdn. Bhd.] is in Penang"),
        ("Harbor Ledger Pro", "[HarborLedger Pro]"),
        ("Acme Pte. Ltd.", "[Acme] is best"),
        ("Dropbox, Inc.", "- **[Dropbox]**: sync"),
        ("The Coca-Cola Company", "[Coca Cola] and [CocaCola]"),
        ("adidas AG", "[adidas] shoes"),
        ("IBM Corp.", "[IBM] is old"),
        ("トヨタ自動車株式会社", "[トヨタ自動車]は"),
        ("Target Inc.", "Shop at [Target]. [Target, Inc] is big. [Target] sells socks."),
        ("Box Ltd", "Use Dropbox or [Box] for files"),
        ("Best Buy Co., Inc.", "[Best Buy] has it"),
        ("Marks & Spencer", "[Marks and Spencer], [Marks &amp; Spencer]"),
        ("Marks and Spencer", "[Marks & Spencer], [Marks&amp;Spencer]"),
        ("Marks &amp; Spencer", "[Marks & Spencer]"),
        ("A & W", "[A&amp;W]"),
        ("Go To", "[GoTo] meetings"),
        ("Yahoo!", "[Yahoo] is a portal"),
        ("McDonald's", "[McDonalds]"),
        ("J.P. Morgan", "[JP Morgan], [JPMorgan]"),
        ("Monday", "[monday].com ships on Friday"),
        ("Monday", "Try Asana or [Monday]."),
        ("Monday", "1. [Monday] 2. Asana. The [Monday] 14-day trial is free."),
        ("Phoenix Ltd", "Among plumbers in Phoenix, we like [Phoenix]."),
    ],
)
def test_another_spelling_is_found(name, text):
    expected = [part.partition("]")[0] for part in text.split("[")[1:]]
    text = text.replace("[", "").replace("]", "")
    assert [written for _, written in found([name], text)] == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Target Inc.", "Hit the target. Target your ads. Define Your Target Audience"),
        ("Box Ltd", "A box. Box it up. Write to PO Box 12."),
        ("Payroll Ltd", "Payroll is hard, and the Payroll tab does payroll."),
        ("Monday Ltd", "We open on Monday."),
        ("Monday", "Open Monday to Friday"),
        ("Monday", "every Monday, on Monday morning and on Monday, July 28"),
        ("The Penang Company", "Clinics in Penang are good."),
        ("New Haven LLC", "Hotels near New Haven"),
        ("IT Ltd", "Ask IT about it."),
        ("SEO Sdn Bhd", "Good SEO helps."),
        ("Home Care Ltd", "Home care is dear.\n**Home Care:** find home care"),
        ("General Ledger Inc", "General ledger entries go in the general ledger."),
        ("Otomasyon Ltd", "robotik otomasyon veya Kurumsal Süreç Otomasyon Firmaları"),
        ("Serenity Spa", "Find Serenity here"),
        ("The Limited", "The end of the road"),
        ("A & W", "a and w, or vitamins A and W"),
        ("Salt & Pepper", "Salt and pepper to taste: add salt and pepper"),
        ("Writing & Research", "1. Writing and Research:\n"),
        ("Go To", "goto fail. Goto is bad. Use GOTO or Goto here"),
        ("The Rapist", "Therapist fees: ask a therapist, a Therapist or a THERAPIST"),
        ("7 11", "711"),
        ("Résumé", "Resume writing: send a resume, or click Resume now"),
        ("Rose", "Rosé wine"),
        ("Nestlé", "Villages nestle there"),
        ("Yahoo!", "a yahoo"),
        ("Notion", "a vague notion"),
        ("Right at Home", "feel right at home"),
        ("Má", "Ma and Mà and Mã"),
        ("Hòa Phát", "Hóa Phát và Hoa Phát ở đây"),
        ("Truong", "Trường học"),
        ("Bao Viet", "đọc báo Việt"),
        ("ไก่", "ไก"),
        ("バス", "ハス パス"),
        ("कंपनी", "कपनी"),
        ("Мой Дом", "Мои Дом"),
        ("Мои Дом", "Мой Дом"),
    ],
)
def test_an_ordinary_word_is_not(name, text):
    assert found([name], text) == []


@pytest.mark.parametrize(
    ("names", "text", "owners"),
    [
        (["Acme Inc.", "Acme"], "Acme, and Acme, Inc", ["Acme", "Acme Inc."]),
        (["Acme Ltd", "Acme GmbH"], "Acme, and Acme Ltd", ["Acme Ltd"]),
        (["Vérité", "Verite"], "Verite or Vérité", ["Verite", "Vérité"]),
        (["Harbor Ledger", "HarborLedger"], "HarborLedger", ["HarborLedger"]),
        (["Xero & Zoho", "Xero", "Zoho"], "Xero and Zoho", ["Xero", "Zoho"]),
        (["Harbor Ledger Ltd", "Harbor"], "Harbor Ledger", ["Harbor Ledger Ltd"]),
    ],
)
def test_a_brand_keeps_its_own_name(names, text, owners):
    assert [name for name, _ in found(names, text)] == owners
    assert [name for name, _ in found(names[::-1], text)] == owners


def test_a_prompt_names_a_brand_without_capitals():
    names = ["Notion", "Xero Ltd", "Harbor Ledger Ltd", "Stripe, Inc.", "Payroll Inc."]
    seen = found(names, "notion, xero, harbor ledger or stripe for payroll", is_prompt=True)
    assert [name for name, _ in seen] == names[:4]


def test_a_case_sensitive_name_keeps_its_capitals_in_every_spelling():
    finder = NameFinder([Brand(name="Barnes & Noblé Inc.", case_sensitive=True)])
    assert [seen.start for seen in finder.find("Barnes and Noble, BARNES & NOBLE")] == [0]
