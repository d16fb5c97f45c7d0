"""The currencies, units, scales and periods that a figure may carry, by how they are written."""

import re
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def _spelt(table: dict[str, T]) -> dict[str, T]:
    """Returns the table with an entry for each of the comma-separated spellings in its keys."""
    return {name: value for names, value in table.items() for name in names.split(",")}


def either(names: Iterable[str]) -> str:
    """Returns a pattern that matches any of the names, and tries the longest first."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_CURRENCIES = {
    "rm,myr,ringgit,malaysian ringgit,令吉": "MYR",
    "$,dollar,dollars,dolar": "USD SGD AUD CAD NZD HKD",
    "us$,usd,us dollars,u.s. dollars,美元": "USD",
    "s$,sg$,sgd,singapore dollars": "SGD",
    "a$,au$,aud": "AUD",
    "c$,ca$,cad": "CAD",
    "nz$,nzd": "NZD",
    "hk$,hkd": "HKD",
    "r$,brl": "BRL",
    "£,gbp,pounds sterling": "GBP",
    "€,eur,euro,euros,欧元": "EUR",
    "¥": "JPY CNY",
    "jpy,yen,円": "JPY",
    "cny,rmb,yuan,元": "CNY",
    "₹,inr": "INR",
    "rs,rs.,rupee,rupees": "INR PKR LKR NPR",
    "rp,rp.,idr,rupiah": "IDR",
    "฿,thb,baht,บาท": "THB",
    "₱": "PHP",
    "₫,vnd,dong,đồng": "VND",
    "₩,krw,원": "KRW",
    "₺,tl": "TRY",
    "zł,pln": "PLN",
    "₦,ngn": "NGN",
    "₽": "RUB",
    "chf": "CHF",
    "aed": "AED",
}
CURRENCIES = {name: frozenset(codes.split()) for name, codes in _spelt(_CURRENCIES).items()}
"""The currencies that each sign may stand for."""

HUNDREDTHS = _spelt(
    {
        "cent,cents,¢": CURRENCIES["$"] | CURRENCIES["€"],
        "sen": CURRENCIES["rm"],
        "p,pence": CURRENCIES["£"],
    }
)

SCALES = _spelt(
    {
        "hundred,ratus": 1e2,
        "k,thousand,ribu,nghìn,千,천": 1e3,
        "万,萬,만": 1e4,
        "lakh,lakhs": 1e5,
        "mn,mil,mln,million,millions,millionen,millones,milyon,juta,triệu": 1e6,
        "crore,crores": 1e7,
        "亿,億,억": 1e8,
        "bn,bil,billion,bilion,miliar,milyar,milliards,milliarden": 1e9,
        "tn,trillion,trilion,triliun": 1e12,
    }
)
LETTER_SCALES = {"m": 1e6, "b": 1e9, "t": 1e12}
"""The letters that are scales only after money, or as capitals: 5 m is a length."""

_DAY = 86_400
_YEAR = 365.25 * _DAY
_BITS = 8
_MILLI_OR_MEGA = ("W", "Wh", "J", "V", "Hz", "Pa", "Ω")
_PREFIXES = (("k", "kilo", 1e3), ("m", "mega", 1e6), ("g", "giga", 1e9), ("t", "tera", 1e12))
_A_SECOND = ("/s", "/sec", "/second", " per second", " a second")
_DATA = {f"{letter}b,{word}byte,{word}bytes": size for letter, word, size in _PREFIXES} | {
    f"{letter}bit,{letter}bits,{word}bit,{word}bits": size / _BITS
    for letter, word, size in _PREFIXES
}
_UNITS: dict[str, dict[str, float]] = {
    "percent": {
        "%,\uff05,percent,per cent,pct,peratus,persen,prozent,pour cent,por ciento": 1,
        "basis points": 0.01,
    },
    "points": {"percentage point,percentage points": 1},
    "length": {
        "mm,millimetre,millimetres,millimeter,millimeters": 0.001,
        "cm,centimetre,centimetres,centimeter,centimeters": 0.01,
        "m,metre,metres,meter,meters": 1,
        "km,kilometre,kilometres,kilometer,kilometers,公里": 1000,
        "inch,inches": 0.0254,
        "ft,foot,feet": 0.3048,
        "yd,yard,yards": 0.9144,
        "mi,mile,miles": 1609.344,
    },
    "area": {
        "m2,m²,sqm,sq m,square metre,square metres,square meter,square meters": 1,
        "sqft,sq ft,sq. ft,square feet,square foot": 0.092903,
        "acre,acres": 4046.86,
        "ha,hectare,hectares": 1e4,
        "km2,km²,sq km,square kilometres,square kilometers": 1e6,
        "sq mi,square miles": 2_589_988,
    },
    "mass": {
        "mcg,µg,μg,microgram,micrograms": 1e-6,
        "mg,milligram,milligrams": 0.001,
        "g,gram,grams": 1,
        "kg,kilo,kilos,kilogram,kilograms,公斤": 1000,
        "oz,ounce,ounces": 28.3495,
        "lb,lbs": 453.592,
        "ton,tons,tonne,tonnes": 1e6,
    },
    "volume": {"ml,millilitres,milliliters": 0.001, "l,litre,litres,liter,liters": 1},
    "speed": {
        "km/h,kph,kmh,km per hour,kilometres per hour,kilometers per hour": 1,
        "mph,miles per hour,miles an hour": 1.609344,
    },
    "data": _DATA,
    "bandwidth": {
        ",".join(name + rate for name in names.split(",") for rate in _A_SECOND): size
        for names, size in _DATA.items()
    }
    | {f"{letter}bps": size / _BITS for letter, _, size in _PREFIXES},
    "power": {
        "milliwatt,milliwatts": 1e-3,
        "w,watt,watts": 1,
        "kw,kilowatts": 1e3,
        "mw,megawatt,megawatts": 1e6,
        "gw,gigawatts": 1e9,
    },
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9},
    "work": {"joule,joules": 1, "kj,kilojoules": 1e3, "mj,megajoules": 1e6},
    "voltage": {"mv,millivolts": 1e-3, "v,volt,volts": 1, "kv,kilovolts": 1e3},
    "frequency": {"hz,hertz": 1, "khz,kilohertz": 1e3, "mhz,megahertz": 1e6, "ghz,gigahertz": 1e9},
    "pressure": {"kpa,kilopascals": 1e3, "mpa,megapascals": 1e6},
    "resistance": {"ω,ohm,ohms": 1, "kω": 1e3, "mω": 1e6},
    "temperature": {"°c,ºc,℃,degrees celsius,degrees c": 1, "°f,ºf,℉,degrees fahrenheit": 5 / 9},
    "time": {
        "ms,millisecond,milliseconds": 0.001,
        "sec,secs,second,seconds,saat": 1,
        "min,mins,minute,minutes,minit,分钟": 60,
        "h,hr,hrs,hour,hours,jam,小时": 3600,
        "day,days,business days,working days,hari,天": _DAY,
        "wk,week,weeks,minggu": 7 * _DAY,
        "mo,month,months,bulan,个月": _YEAR / 12,
        "yr,yrs,year,years,tahun": _YEAR,
        "decade,decades": 10 * _YEAR,
    },
}
UNITS = {
    name: (dimension, size)
    for dimension, table in _UNITS.items()
    for name, size in _spelt(table).items()
}
"""What each unit measures, and its size in the usual unit of that."""
_BY_CASE = {
    **{f"m{symbol}": (UNITS[f"m{symbol}".lower()][0], 1e-3) for symbol in _MILLI_OR_MEGA},
    **{f"M{symbol}": (UNITS[f"m{symbol}".lower()][0], 1e6) for symbol in _MILLI_OR_MEGA},
    **{
        f"{letter.upper()}b{rate}": UNITS[f"{letter}bit{rate}"]
        for letter, _, _ in _PREFIXES
        for rate in ("", *_A_SECOND)
    },
    **{
        f"{spelt}Bps": UNITS[f"{letter}b/s"]
        for letter, _, _ in _PREFIXES
        for spelt in (letter, letter.upper())
    },
    "kb/s": UNITS["kbps"],
}
"""The spellings whose capitals tell bits from bytes, or milli from mega."""
FREEZING_FAHRENHEIT = 32


def measure_of(unit: str) -> tuple[str, float] | None:
    """Returns what a unit measures and its size. Capitals count: MBps is eight times Mbps."""
    return _BY_CASE.get(unit) or UNITS.get(unit.lower())


PERIODS = _spelt(
    {
        "hourly,sejam,p/h,/h": 3600.0,
        "daily,sehari": _DAY,
        "weekly,seminggu,p/w,pw": 7 * _DAY,
        "pcm,p/m,p.m.,pm,/mth,/mon,per mth,per calendar month": _YEAR / 12,
        "quarterly,per quarter,a quarter,/quarter,/qtr": _YEAR / 4,
        "p/a,p.a,pa,/y,/annum": _YEAR,
        "monthly,sebulan,al mes,por mes,par mois,pro monat,im monat,/月": _YEAR / 12,
        "yearly,annually,per annum,p.a.,setahun,al año,por año,par an,pro jahr,im jahr,/年": _YEAR,
    }
)
"""The words that say by themselves how often something is paid."""
PERIODS_BEFORE = _spelt({"每天,每日": _DAY, "每月": _YEAR / 12, "每年": _YEAR})

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth"
NUMBER_WORDS = (
    {word: number for number, word in enumerate(_ONES.split())}
    | {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
    | {word: place for place, word in enumerate(_PLACES.split(), 1)}
)
