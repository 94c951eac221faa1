"""The words of a page: hashed for comparison, and searched for "not found" and the like in many languages."""

from __future__ import annotations

import re
import zlib
from urllib.parse import unquote_plus

# Scripts that are written without spaces are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_MISSING = re.compile(
    r"\b404\b|not (?:be )?found|(?:can|could)(?:not|n.t|.t) (?:be )?f(?:ou|i)nd|does(?: not|n.t) exist|no such page"
    r"|no longer (?:exists|available)|nothing (?:was )?found|page (?:is )?(?:missing|unavailable)"
    r"|nicht gefunden|existiert nicht|gibt es nicht|introuvable|non trouv\w+|n.existe (?:pas|plus)"
    r"|no (?:se )?(?:ha )?encontr\w+|no existe|não (?:foi )?encontrad\w|não existe|non trovat\w|non esiste"
    r"|niet gevonden|bestaat niet|hittades inte|inte hittas|ikke fundet|ikke funnet|finnes ikke|ei löyd\w+|ei löytynyt"
    r"|nie znaleziono|nie istnieje|nenalezen\w*|nem található|nu a fost găsit\w*|bulunamadı|δεν βρέθηκε"
    r"|не найден\w*|не существует|не знайден\w+|не е намерен\w*|غير موجود\w*|یافت نشد|לא נמצא\w*|नहीं मिला"
    r"|tidak ditemukan|không tìm thấy|ไม่พบ|見つかりません|存在しません|找不到|未找到|不存在|찾을 수 없"
)
# The words that polite error pages put around it.
_FILLER = re.compile(
    r"\b(?:error|page|the|this|that|oops|sorry|http|we|you|re|are|were|was|is|could|looking for|requested"
    r"|seite|fehler|die|diese|angeforderte|gesuchte|wurde|leider|la|cette|demandée|est|página|solicitada|que|buscas"
    r"|pagina|richiesta|sidan|kunde|страница|запрашиваемая)\b|お探しの|ページ|でした|抱歉|您访问的|页面|[\W_]"
)
_LOGIN = re.compile(
    r"\b(?:(?:log|sign)[- ]?(?:in|on)|anmeld(?:en|ung)|einloggen|connexion|se connecter|iniciar? sesi[oó]n|entrar"
    r"|accedi|inloggen|logga in|logg inn|kirjaudu|logowanie|вход|войти|giriş)\b|ログイン|登录|登入|로그인"
)
_DENIED = re.compile(
    r"(?:permission|access) denied|forbidden|unauthori[sz]ed|not authori[sz]ed|restricted|members only"
    r"|session (?:has )?(?:expired|timed out)|(?:login|sign[- ]in|authentication|authorization) required"
    r"|zugriff verweigert|zugang verweigert|accès (?:refusé|interdit)|autorisation refusée|(?:acceso|permiso) denegado"
    r"|(?:acesso|permissão) negad[oa]|(?:accesso|permesso) negato|toegang geweigerd|åtkomst nekad|brak dostępu"
    r"|доступ запрещ[её]н|アクセスが拒否|拒绝访问|拒绝授权|접근 거부"
)
_CHALLENGE = re.compile(
    r"\bnot a (?:ro)?bot\b|you are (?:a )?human|are you (?:a )?(?:human|robot)|robot check|checking your browser"
    r"|(?:solve|complete) the captcha|request rejected|access denied|incapsula incident|age verification"
)
_TITLE_PARTS = re.compile(r"\s[-–—|·»:]+\s|[|｜]")
_SUBJECT_LETTERS = 10


def word_hashes(text: str) -> set[int]:
    """Words with digits are left out: they are dates, counters and request ids."""
    return {zlib.crc32(word.encode()) for word in set(_WORD.findall(text.casefold())) if word.isalpha()}


def address_words(url: str) -> set[int]:
    """The words that a page would show if it echoed its address."""
    return word_hashes(f"{url} {unquote_plus(url)}")


def mentions_missing(text: str) -> bool:
    return _MISSING.search(text.lower()) is not None


def announces_missing(title: str) -> bool:
    """True for "Product not found | Shop", but not for "Fixing 404 Not Found errors"."""
    return _announces(_MISSING, title)


def mentions_login(text: str) -> bool:
    return _LOGIN.search(text.lower()) is not None


def announces_login(title: str) -> bool:
    return _announces(_LOGIN, title)


def announces_denial(title: str) -> bool:
    return _announces(_DENIED, title)


def mentions_challenge(text: str) -> bool:
    return _CHALLENGE.search(text.lower()) is not None


def _announces(phrase: re.Pattern[str], title: str) -> bool:
    return any(
        phrase.search(part) and len(_FILLER.sub("", phrase.sub("", part))) <= _SUBJECT_LETTERS
        for part in _TITLE_PARTS.split(title.lower())
    )
