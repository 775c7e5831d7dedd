"""The texts that exporters write in place of a photo, a file or a deleted message."""

import re

_LONGEST = 300
_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")

_DELETED = (
    r"this message (?:was|has been) deleted(?: by (?:an )?admin.{0,60})?",
    "you deleted this message(?: as admin)?|message deleted|waiting for this message",
    "diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
    "se eliminó este mensaje|eliminaste este mensaje|este mensaje (?:fue|ha sido) eliminado",
    "ce message a été supprimé|vous avez supprimé ce message",
    "questo messaggio è stato eliminato|hai eliminato questo messaggio",
    "(?:es[st]a )?mensagem (?:foi )?(?:apagada|eliminada)|(?:você )?apagou es[st]a mensagem",
    "dit bericht is verwijderd|(?:u|je) hebt dit bericht verwijderd",
    "(?:данное |это )?сообщение удалено|вы удалили (?:данное|это) сообщение",
    "bu mesaj silindi|bu mesajı sildiniz|pesan ini (?:telah )?dihapus|anda menghapus pesan ini",
    "ta wiadomość została usunięta|تم حذف هذه الرسالة|הודעה זו נמחקה|यह मैसेज (?:हटा|मिटा) दिया गया(?: है)?",
    "(?:这条|此)(?:消息|信息)已被?删除|(?:這則|此)訊息已被?刪除|你已?删除了?(?:这条|此)消息",
    "このメッセージは削除されました|メッセージの送信を取り消しました|삭제된 메시지입니다",
)
_MEDIA = (
    "media|image|photo|video(?: note)?|audio|voice message|sticker|gif|document|contact card|file"
    "|medien|bild|videonachricht|dokument|kontaktkarte"
    "|multimedia|imagen|vídeo|documento|archivo|nota de voz|tarjeta de contacto"
    "|médias?|vidéo|autocollant|fiche contact|immagine"
    "|(?:arquivo de )?mídia|imagem|áudio|figurinha|ficheiro|afbeelding"
    "|изображение|видео|аудиофайл|стикер|документ|medya|görüntü|ses|çıkartma|belge|gambar|stiker"
)
_LEFT_OUT = (
    "omitted|ausgeschlossen|weggelassen|omitid[oa]|omise?|absente?|retirée?|manquante?|omess[aio]"
    "|ocult(?:ad)?[oa]|não revelado|weggelaten|отсутствует|dahil edilmedi|tidak disertakan"
)
_IN_ANGLES = (
    "без медиафайлов|pominięto multimedia|تم استبعاد الوسائط|المحتوى غير موجود|המדיה לא נכללה"
    "|मीडिया के बिना|(?:省略|忽略)多?媒[体體](?:文件|檔案)?|媒[体體](?:文件|檔案)?已?(?:省略|略去|忽略)"
    "|メディアなし|メディアは含まれていません|미디어 파일 제외됨"
)
# WeChat, QQ and LINE name the kind of attachment in square brackets.
_IN_BRACKETS = (
    "photo|image|video|sticker|file|voice message|album|contact|location|gift|deleted|removed"
    "|图片|语音|视频|文件|表情包?|动画表情|链接|位置|名片|音乐分享|红包|转账|通话|闪照|其他消息"
    "|照片|貼圖|影片|檔案|語音訊息|相簿|写真|動画|スタンプ|ファイル|ボイスメッセージ|アルバム|連絡先"
    "|사진|동영상|스티커|이모티콘|파일|รูป|ภาพ|วิดีโอ|สติกเกอร์|ไฟล์"
)
_FILE = r"[^<>\n]{1,200}\.[a-z0-9]{2,5}"
_ATTACHED = (
    "file attached|datei angehängt|archivo adjunto|fichier joint|file allegato|arquivo anexado"
    "|bestand bijgevoegd|файл добавлен|dosya ekli|file terlampir|文件附件|附件檔案|media omitted"
)
_PLACEHOLDER = "|".join(
    (
        *_DELETED,
        rf"(?:{_FILE} (?:• [^\n•]{{1,20}} )?)?<?(?:{_MEDIA}) (?:{_LEFT_OUT})>?",
        rf"<(?:{_IN_ANGLES})>",
        "(?:图像|图片|视频|音频|贴图|文档|圖片|影片|音訊|貼圖)已(?:忽略|省略|略去)",
        "(?:画像|ビデオ|音声|スタンプ)は含まれていません",
        rf"(?:[\[【](?:{_IN_BRACKETS})[\]】]\s?)+",
        rf"<[^<>:：\n]{{2,24}}[:：] ?{_FILE}>",
        rf"{_FILE} \((?:{_ATTACHED})\)",
    )
)


def is_placeholder(text: str) -> bool:
    """Whether the whole of `text` is an exporter's note, such as `<Media omitted>`, and nobody's words."""
    if len(text) > _LONGEST:
        return False
    return bool(re.fullmatch(_PLACEHOLDER, _MARKS.sub("", text).strip().rstrip(".。"), re.IGNORECASE))
