"""Lines of access logs, and the command's result for them."""

from tests.citepanel.analysis.commands import found

GPTBOT = "Mozilla/5.0 (KHTML, like Gecko; compatible; GPTBot/1.2; +https://openai.com/gptbot)"
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
BROWSER = "Mozilla/5.0 (Windows NT 10.0; rv:130.0) Gecko/20100101 Firefox/130.0"
CLIENT = "203.0.113.9"


def line(path="/a", agent=GPTBOT, status=200, day=4, method="GET", host=None):
    start = f"{host}:443 {CLIENT}" if host else CLIENT
    time = f"[{day:02}/Jan/2027:09:30:00 +0000]"
    return f'{start} - - {time} "{method} {path} HTTP/1.1" {status} 512 "-" "{agent}"'


def written(folder, lines, name="access.log"):
    (folder / name).write_text("".join(f"{text}\n" for text in lines), "utf-8")
    return folder / name


def result(*words):
    return found("verify", "crawlers", *words)
