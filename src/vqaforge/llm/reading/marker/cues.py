"""The phrases by which a reply states, denies, doubts or declines an answer."""

from __future__ import annotations

import re

TAKES_BACK = (
    r"(?:no,? )?wait\b(?! time)|actually\b|correction\b|i mean\b|scratch that|on second thoughts?|oops"
    r"|sorry,(?! i| but)|make that|no[,.!] "
)
CORRECTED = re.compile(rf"(?i)\W*(?:(?:but|hmm+|oh),? )?(?:(?:{TAKES_BACK})\W*)+")
RETRACTED = re.compile(
    r"(?i)\b(?:that|this|which|it)(?:'s| is| was| would be| seems) (?:wrong|incorrect|a mistake|not (?:right|correct))"
    r"|\bi was wrong|just kidding|\bor not\b"
)
STATED = re.compile(
    r"(?i)(?P<final>\bfinal |最终)?(?:\b(?:answer|antwort|reponse|respuesta|resposta|risposta|antwoord|ответ)|答案|答え"
    r"|\b(?:best )?guess|\A\W*(?:result|conclusion|a(?=:)))(?: to (?:the|this|your) question)?⟫?"
    r"(?:(?:,? (?:therefore|then|thus|correcta?|finale?),?)? ?(?:is\b|would be|should be|must be|ist\b|lautet|est\b"
    r"|es\b|e\b|是|は)⟫?:?|\"? ?[:=]| -(?= )|\Z)⟫? ?"
)
SUPPOSED = re.compile(r"(?i)\b(?:if|unless|suppos\w+|assum\w+|wrong|tempting|naive\w*|initial\w*|at first)\b[^,;]*\Z")
CONCLUDES = re.compile(
    r"(?i)(?:\A\W*|[,;] (?:and )?)(?:so|therefore|thus|hence|in (?:conclusion|summary|total)|that (?:makes|gives|means"
    r"|leaves|is)|that's|this (?:makes|gives|means)"
    r"|which (?:makes|means)|also(?= ist| sind| betragt)|donc|por lo tanto)\b,?"
)
OR = r"\b(?:or|oder|ou|oppure|или)\b|或"
_MAYBE = (
    r"\b(?:maybe|perhaps|possibly|alternatively|otherwise|either|vielleicht|peut-etre|quizas?"
    r"|(?:could|might|may)(?: \w+){0,2} (?:be|have been))\b"
)
OFFERS = re.compile(
    rf"(?i)\A\W*(?:{OR})|{_MAYBE}|\b(?:also|equally) (?:possible|plausible|likely|fits|correct|be)\b"
    r"|\b(?:is|are) (?:possible|plausible)\b|\ba possibility|another possib"
    r"|(?:can't|cannot) (?:rule out|exclude)"
    r"|\b(?:if|unless|depending)\b(?! (?:i|my|you(?:'d| need| want| have| would)"
    r"|(?:we|you) (?:add|sum|subtract|divide|multiply|compare))\b)"
)
UNABLE = re.compile(
    r"(?i)\b(?:unable to|not able to|(?:impossible|not possible|no way) to|hard to (?:say|tell)|no idea|not sure"
    r"|(?:can ?not|can't|could not|couldn't)(?: \w+ly)? (?:be )?(?:determin|tell|say|answer|find|found|see|read|know"
    r"|calculat|comput|identif|provide|work|verif|give|make out|help|view|access)|i (?:do not|don't) (?:have|see)"
    r"|(?:do not|don't) know|(?:(?:not|n't) enough|insufficient|no|need more) (?:\w+ )?(?:information|data)"
    r"|unanswerable|(?:is|are|see) no (?:\w+ )?(?:chart|table|image|column)|(?:is|are) missing|too (?:blurry|small) to"
    r"|(?:does|do)(?: not|n't) (?:\w+ly )?(?:show|provide|contain|include|give|list|say|specify|mention|state)"
    r"|(?:not|n't) (?:\w+ly )?(?:shown|provided|given|specified|mentioned|stated|listed|available|visible|legible"
    r"|included)|weiss (?:es )?nicht|nicht (?:\w+ )?(?:bestimm|ermittel|beantwort|ablesen)|ne (?:sais|peux) pas"
    r"|no (?:lo )?se\b|no (?:puedo|es posible)|impossible de|non (?:posso|e possibile)|nao (?:sei|e possivel))"
    r"|\A\W*(?:unknown|unclear|n/a|no answer)\W*\Z|无法|不知道"
)
VERB = re.compile(
    r"(?i)\b(?:is|was|are|were|be|ha[sd]|have|did|does|won|lost|got|came|took|saw|led|leads|grew|rose|fell|made|held|beat"
    r"|drew|sold|spent|ran|shrank|wins|comes|goes|belongs|ranks|shows?|gives|let|need|"
    r"[a-z]{3,}ed|ist|hat|hatte|war|est|es|tiene|tuvo|foi)\b|'s\b"
)
ASIDE = re.compile(r"\([^()]*\)")
SIDE_CLAUSE = re.compile(
    r"(?i)(?<=[,;] )(?:compared (?:with|to)|followed by|ahead of)\b(?:(?!, (?:so|but|which|giving|an?)\b)[^;=])*"
    r"|(?:\b(?:because|since|while|whereas|(?:al)?though|compared|(?:versus|vs\.?|against)(?= [0-9])|than|ahead of"
    r"|behind|followed by|out of|(?:up|down) from|beating|unlike|based on|according to|looking at|among|given"
    r"|after(?= [a-z])|as(?= (?:the|it|its|shown)\b))|(?:\A|, )with)\b(?:[^,;:]|,(?=[0-9]))*"
)
DENIED_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|nor|neither|except|rather than|instead of|nicht)|n't)(?: be| in| the)* ⟪?\Z"
)
DENIED_AFTER = re.compile(r"(?i)⟫? (?:(?:is|was|did|does|would be)(?: not|n't)|(?:is|was) (?:wrong|incorrect))\b")
COPULA = r"\b(?:is|was|are|were|be|it's|that's|ist|war|sind|est|es|foi|fue)|:|\bsay"
HEDGING = r"(?: ?\b(?:the|probably|clearly|therefore|thus|likely|most likely|about|approximately|roughly|around|in)\b)*"
ALTERNATIVE = re.compile(rf"(?i)[\w§¤]\W+(?:{OR}|{_MAYBE})\W+(?!(?:not|more|less|fewer|so|higher|lower)\b)[\w§¤]")
ESTIMATE = r"(?:\b(?:about|around|roughly|approximately|approx\.?)|[≈~])"
GUESS = re.compile(
    r"(?i)\b(?:but|however)\b(?=.*(?:\b(?:think|guess|say|estimate|looks|appears|seems|probably|likely)\b"
    rf"|{ESTIMATE} ?\W?[0-9]))"
)
CAVEAT = re.compile(r"(?i)\b(?:exact|precise|explicit|direct)(?:ly)?\b|\blabel")
CHATTER = re.compile(
    r"(?i)\W*(?:(?:sure|certainly|okay|hmm+)\W*\Z"
    r"|let(?:'s| me| us)\b|(?:i )?hope (?:this|that|it)\b)"
)
LEADS_IN = re.compile(r"(?i)[:?]⟫*\Z|\A\W*(?:solution|explanation|analysis|calculations?|reasoning|working)\W*\Z")
APPOSITION = re.compile(r", (?:with|which|who|at|as|because)\b| - | \(|; ")
NO_NAMES = (
    "The This That These There It Its They Their He His She Her We In On At Of For From To Looking Comparing Although"
    " While Only Okay By With Based According Among So Therefore Thus Hence Overall"
    " Der Die Das Im Es El La Le Les Il En Em"
)
TOP = re.compile(
    r"(?i)\b(?:most|least|fewest|[a-z]{3,}est|best|worst|leads?|led|first|top|maximum|minimum|peak(?:ed|s)?)\b"
)
