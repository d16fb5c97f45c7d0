from citepanel import Finding, Link, Outcome, Page, Rule, builtin_rule, is_source, visible_text


def read(page: Page) -> Finding:
    block = page.trail.look("The new block", page.root.find('.//*[@data-panel="generated"]'))
    if block is None:
        return builtin_rule("aio-v3").read(page)  # Walls, absences and the older layouts.
    page.trail.choose(block, heading=block.find("h2"))
    prose = page.trail.look("Its text", block.find('*[@data-part="prose"]'))
    if page.is_cut_inside(block):
        return Finding(Outcome.INCOMPLETE, "the file is cut off inside the answer")
    if prose is None:
        return Finding(Outcome.UNRECOGNISED, "the new block has no text")
    cards = block.findall('*[@data-part="sources"]//a[@href]')
    links = [Link(a.get("href"), "inline") for a in prose.findall(".//a[@href]")]
    links += [Link(a.get("href"), "panel", visible_text(a), n) for n, a in enumerate(cards, 1)]
    cited = tuple(link for link in links if is_source(link.raw_url))
    outcome = Outcome.RENDERED if cited else Outcome.ZERO_LINK
    return Finding(outcome, text=visible_text(prose), links=cited)


RULE = Rule("my-aio", "aio", read, "The layout with data-panel, seen in January 2027.")
