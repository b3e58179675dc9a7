"""A MediaWiki, its image host and its Wikidata, on loopback.

with StandIn() as wiki:
    wiki.add_file("Gates.png", png, author="Ann Lee")
    wiki.add_page("Harbour League", f"<img src='{wiki.thumbnail('Gates.png')}'>", categories=["Leagues"], item="Q7")
    wiki.add_entity("Q7", "Harbour League", instance_of=["Q8"])
    wiki.fail("429", on="html", retry_after="1")
    ...  # build from wiki.api, or from wiki.url("Harbour League")
    assert len(wiki.asked("html")) == 2
"""

from standin.server import StandIn, closed_port

__all__ = ["StandIn", "closed_port"]
