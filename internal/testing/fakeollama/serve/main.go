// Command serve runs the scripted Ollama for shell-driven tests: `serve REPLIES [LOGDIR]` prints its URL
// and answers until it is ended.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/pullwright/pullwright/internal/testing/fakeollama"
)

func main() {
	args := append(os.Args[1:], "", "")
	script, err := os.ReadFile(args[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(fakeollama.Start(string(script), args[1]).URL)
	select {}
}
