package focus

// isFunctionWord reports whether an English word tells of no topic. A crawl's first pages are often
// too few, or too terse, to show that. In other languages, those pages and a word's length must do.
func isFunctionWord(word string) bool {
	switch word {
	case "about", "above", "after", "again", "against", "all", "also", "and", "any", "are", "because", "been", "before", "being",
		"below", "between", "both", "but", "can", "cannot", "could", "did", "does", "doing", "down", "during", "each", "either",
		"even", "every", "few", "for", "from", "further", "had", "has", "have", "having", "her", "here", "hers", "him", "his",
		"how", "however", "into", "its", "itself", "just", "may", "might", "more", "most", "much", "must", "not", "now", "off",
		"once", "only", "other", "otherwise", "our", "out", "over", "own", "same", "shall", "she", "should", "since", "some",
		"such", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "through", "thus",
		"too", "under", "unless", "until", "upon", "use", "used", "uses", "using", "very", "was", "were", "what", "when", "where",
		"whether", "which", "while", "who", "whom", "whose", "why", "will", "with", "within", "without", "would", "yet", "you",
		"your":
		return true
	}
	return false
}
