package config_test

import (
	"fmt"
	"log"

	"github.com/sidecrawl/sidecrawl/config"
)

func ExampleLoad() {
	c, err := config.Load("template.toml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Seeds.CommonCrawl.Top, c.Scope.MaxHops, c.Politeness.HostDelay)
	// Output: 1000 2 2s
}

func ExampleConfig_Validate() {
	c := config.Default()
	c.Identity.Contact = "crawl@uni.example"
	c.Seeds.URLs = []string{"uni.example"}
	c.Scope.Within = "seeds"
	fmt.Println(c.Validate())
	// Output: scope.within "seeds" is not one of anywhere, seed-domains, seed-hosts
}
