package scope

import (
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Types is a set of media types, each spelt as "application/pdf" or "image/*". The empty
// set stands for all of them.
type Types []string

// ParseTypes also takes a file's extension, such as "pdf", and a bare kind, such as "image".
func ParseTypes(typed ...string) (types Types, err error) {
	for _, text := range typed {
		word := strings.ToLower(strings.TrimSpace(text))
		if byExtension := typeOfExtension(strings.TrimLeft(word, "*.")); byExtension != "" {
			word = byExtension
		} else if isKind(word) {
			word += "/*"
		}
		mediaType, _, err := mime.ParseMediaType(word)
		kind, format, _ := strings.Cut(mediaType, "/")
		hasStrayStar := format != "*" && strings.Contains(format, "*")
		if err != nil || !isKind(kind) || hasStrayStar {
			return nil, fmt.Errorf(`%.100q is not one media type, such as "text/html", "image/*" or "pdf"`, text)
		}
		types = append(types, usualName(mediaType))
	}
	return types, nil
}

func isKind(word string) bool {
	return slices.Contains([]string{"text", "image", "audio", "video", "font", "application", "model", "message", "multipart"}, word)
}

// Has reports whether a media type, in lower case, is in the set.
func (t Types) Has(mediaType string) bool {
	mediaType = usualName(mediaType)
	return len(t) == 0 || slices.ContainsFunc(t, func(wanted string) bool {
		kind, isWildcard := strings.CutSuffix(wanted, "*")
		return wanted == mediaType || isWildcard && strings.HasPrefix(mediaType, kind)
	})
}

// Keeps reports whether to keep the answer to u, given the media type that it declares.
// One that declares none is kept, and one that says only "a download" goes by its URL.
func (t Types) Keeps(u parser.URL, declared string) bool {
	switch declared {
	case "":
		return true
	case "application/octet-stream", "binary/octet-stream", "application/download", "application/x-download", "application/force-download":
		return t.Has(declared) || t.Has(typeOfExtension(extensionOf(u)))
	}
	return t.Has(declared)
}

// usualName gives one name to a type that servers know by several.
func usualName(mediaType string) string {
	switch mediaType {
	case "application/xhtml+xml":
		return "text/html"
	case "application/javascript", "application/x-javascript":
		return "text/javascript"
	case "text/xml":
		return "application/xml"
	case "application/x-pdf":
		return "application/pdf"
	case "application/x-gzip":
		return "application/gzip"
	case "application/x-zip-compressed":
		return "application/zip"
	case "image/jpg":
		return "image/jpeg"
	case "image/x-icon":
		return "image/vnd.microsoft.icon"
	case "audio/x-wav":
		return "audio/wav"
	}
	return mediaType
}

func extensionOf(u parser.URL) string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(u.Path()), "."))
}

// typeOfExtension does not ask the system, whose table would make a crawl differ by machine.
func typeOfExtension(extension string) string {
	switch extension {
	case "html", "htm", "xhtml":
		return "text/html"
	case "txt":
		return "text/plain"
	case "csv":
		return "text/csv"
	case "json", "xml":
		return "application/" + extension
	}
	return typeOfNonPage(extension)
}

// isNotText reports whether an extension names a file that is not a page to read.
func isNotText(extension string) bool { return typeOfNonPage(extension) != "" }

func typeOfNonPage(extension string) string {
	const office, openDocument = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
	switch extension {
	case "jpg", "jpeg":
		return "image/jpeg"
	case "tif", "tiff":
		return "image/tiff"
	case "png", "gif", "webp", "avif", "bmp", "heic":
		return "image/" + extension
	case "ico":
		return "image/vnd.microsoft.icon"
	case "svg":
		return "image/svg+xml"
	case "psd":
		return "image/vnd.adobe.photoshop"
	case "wav", "ogg", "flac", "aac":
		return "audio/" + extension
	case "mp3":
		return "audio/mpeg"
	case "oga":
		return "audio/ogg"
	case "m4a":
		return "audio/mp4"
	case "wma":
		return "audio/x-ms-wma"
	case "mid":
		return "audio/midi"
	case "mp4", "m4v":
		return "video/mp4"
	case "mpg", "mpeg":
		return "video/mpeg"
	case "mov":
		return "video/quicktime"
	case "avi":
		return "video/x-msvideo"
	case "mkv":
		return "video/x-matroska"
	case "webm":
		return "video/webm"
	case "wmv":
		return "video/x-ms-wmv"
	case "flv":
		return "video/x-flv"
	case "ogv":
		return "video/ogg"
	case "pdf", "rtf", "zip", "wasm":
		return "application/" + extension
	case "ps", "eps":
		return "application/postscript"
	case "doc":
		return "application/msword"
	case "xls":
		return "application/vnd.ms-excel"
	case "ppt":
		return "application/vnd.ms-powerpoint"
	case "docx":
		return office + "wordprocessingml.document"
	case "xlsx":
		return office + "spreadsheetml.sheet"
	case "pptx":
		return office + "presentationml.presentation"
	case "odt":
		return openDocument + "text"
	case "ods":
		return openDocument + "spreadsheet"
	case "odp":
		return openDocument + "presentation"
	case "epub":
		return "application/epub+zip"
	case "mobi":
		return "application/x-mobipocket-ebook"
	case "swf":
		return "application/x-shockwave-flash"
	case "gz", "tgz":
		return "application/gzip"
	case "xz", "tar":
		return "application/x-" + extension
	case "bz2", "zst", "7z", "rar", "jar", "iso", "img", "dmg", "exe", "msi", "dll", "bin", "apk", "deb", "rpm", "pkg", "whl":
		return "application/octet-stream"
	case "css":
		return "text/css"
	case "js", "mjs":
		return "text/javascript"
	case "woff", "woff2", "ttf", "otf", "eot":
		return "font/" + extension
	}
	return ""
}
