"""A gazetteer of the countries, provinces and cities that interpreting exams commonly name."""

from typing import NamedTuple

# `|` separates the spellings of one name, and `/` precedes related words, such as demonyms.
_PLACES_BY_CATEGORY = {
    "country": """
        afghanistan/afghan algeria/algerian argentina/argentine australia/australian
        austria/austrian bangladesh belarus belgium/belgian brazil/brazilian bulgaria/bulgarian
        britain|uk|united_kingdom|great_britain/british|england|english cambodia/cambodian
        canada/canadian chile/chilean china|prc/chinese colombia/colombian croatia cuba/cuban
        czechia|czech_republic/czech denmark/danish egypt/egyptian ethiopia/ethiopian
        finland/finnish france/french germany/german ghana greece/greek hungary/hungarian
        iceland/icelandic india/indian indonesia/indonesian iran/iranian|persia|persian iraq/iraqi
        ireland/irish israel/israeli italy/italian japan/japanese kazakhstan/kazakh kenya/kenyan
        korea/korean laos/lao malaysia/malaysian mexico/mexican mongolia/mongolian morocco/moroccan
        myanmar|burma/burmese nepal netherlands|holland/dutch new_zealand/zealand niger
        nigeria/nigerian norway/norwegian pakistan/pakistani peru/peruvian philippines/filipino
        poland/polish portugal/portuguese qatar romania/romanian russia/russian saudi_arabia/saudi
        serbia/serbian singapore/singaporean slovakia/slovak slovenia spain/spanish
        sri_lanka/lanka sweden/swedish switzerland/swiss syria/syrian tanzania thailand/thai
        turkey|turkiye/turkish uganda ukraine/ukrainian usa|united_states/us|america|american|states
        uzbekistan venezuela vietnam/vietnamese zambia zimbabwe
    """,
    "locality": """
        anhui fujian|fukien gansu guangdong guangxi guizhou hainan hebei heilongjiang
        henan hubei hunan jiangsu jiangxi jilin liaoning ningxia qinghai shaanxi shandong shanxi
        sichuan|szechuan|szechwan/sichuanese taiwan/taiwanese tibet|xizang/tibetan xinjiang yunnan
        zhejiang beijing|peking changchun changsha chengdu chongqing|chungking dalian dongguan
        dunhuang foshan fuzhou|foochow guangzhou|canton guilin guiyang haikou hangzhou|hangchow
        harbin|haerbin hefei hohhot|huhehaote hong_kong|xianggang/kong jinan kunming lanzhou
        lhasa|lasa luoyang macao|macau|aomen nanchang nanjing|nanking nanning ningbo
        qingdao|tsingtao sanya shanghai/shanghainese shantou|swatow shenyang shenzhen shijiazhuang
        suzhou|soochow taipei|taibei taiyuan tianjin|tientsin urumqi|wulumuqi wenzhou wuhan wuxi
        xiamen|amoy xi'an|sian xining yangzhou yinchuan yiwu zhengzhou zhuhai
        amsterdam athens bangkok barcelona berlin boston brussels cairo chicago delhi dubai
        frankfurt geneva hamburg hanoi istanbul jakarta kolkata|calcutta kyiv|kiev kyoto lisbon
        london los_angeles/angeles madrid manchester manila melbourne milan moscow mumbai|bombay
        munich nairobi new_york/york osaka paris rome san_francisco/francisco seattle seoul
        stockholm sydney tokyo toronto vancouver venice vienna warsaw washington yangon|rangoon
    """,
    "river": "yangtze|yangzi|changjiang amazon danube mekong|lancang nile rhine thames",
    "mountain": "everest|qomolangma|chomolungma huangshan/huang taishan/tai",
    "university": "tsinghua|qinghua fudan harvard oxford cambridge stanford yale",
}


class Place(NamedTuple):
    category: str
    spellings: tuple[str, ...]


PLACES_BY_WORD = {
    word: Place(category, tuple(entry.partition("/")[0].replace("_", " ").split("|")))
    for category, entries in _PLACES_BY_CATEGORY.items()
    for entry in entries.split()
    for word in entry.replace("_", " ").replace("/", "|").split("|")
}
_COMMON_WORDS = frozenset("us states english polish tai huang turkey".split())


def get_place(word: str) -> Place | None:
    """Return the place that a lower-case `word` can refer to, ignoring a possessive suffix."""
    return PLACES_BY_WORD.get(word.removesuffix("'s"))


def is_place_name(word: str) -> bool:
    """Return whether `word` refers to a place and has no other common meaning."""
    return get_place(word) is not None and word not in _COMMON_WORDS
