package scope

import (
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// actionOf returns the part of u by which a request for it would change something on
// the server, such as a basket or a login, or "". Words in a path say too little: they are as
// often the title of a page about the action.
func actionOf(u parser.URL) string {
	query := u.Query()
	if query == "" {
		return ""
	}
	if strings.HasSuffix(strings.TrimSuffix(u.Path(), "/"), "/cart/add") {
		return "/cart/add"
	}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		switch strings.ToLower(name) {
		case "add-to-cart", "add_to_cart", "addtocart", "remove_item", "undo_item", "remove_coupon", "empty-cart", "empty_cart",
			"add_to_wishlist", "add-to-wishlist", "remove_from_wishlist", "add_to_compare",
			"_wpnonce", "sesskey": // with which WordPress and Moodle sign a link that acts
			return name
		case "action", "act", "do", "task", "mode":
			if isActionVerb(value) {
				return pair
			}
		}
	}
	return ""
}

func isActionVerb(value string) bool {
	verb := value[strings.LastIndexByte(value, '.')+1:] // as in task=user.logout
	switch strings.ToLower(verb) {
	case "logout", "log-out", "log_out", "logoff", "signout", "sign-out", "sign_out",
		"delete", "remove", "trash", "unsubscribe",
		"add-to-cart", "add_to_cart", "addtocart", "add_product", "buy_now":
		return true
	}
	return false
}
