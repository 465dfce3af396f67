package order

func (plain) PayingBands() uint8 { return 0 }

// PayingBands are those of URLs that are likelier than not to be on the topic.
func (bestFirst) PayingBands() uint8 { return Bands / 2 }
