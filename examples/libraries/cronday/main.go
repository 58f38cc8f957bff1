// Cronday prints how often a job of robfig/cron runs in a day, if it is due every
// five minutes. Under tickproof run --skip-idle it need not take a day.
package main

import (
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/robfig/cron/v3"
)

func main() {
	var runs atomic.Int64
	jobs := cron.New()
	if _, err := jobs.AddFunc("*/5 * * * *", func() { runs.Add(1) }); err != nil {
		log.Fatal(err)
	}
	jobs.Start()
	time.Sleep(24 * time.Hour)
	<-jobs.Stop().Done()
	fmt.Println(runs.Load())
}
