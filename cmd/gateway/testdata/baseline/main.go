// Command baseline is the smallest bot that the gateway's SDKs allow: no store, history or tools.
// Benchmarks measure the gateway against it. Its arguments are the Bot API's URL, the token and the model's URL.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"
	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
)

func main() {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}}
	model := openai.NewChatCompletionService(option.WithBaseURL(os.Args[3]), option.WithHTTPClient(client))
	b, err := bot.New(os.Args[2], bot.WithServerURL(os.Args[1]), bot.WithHTTPClient(time.Minute, client),
		bot.WithDefaultHandler(func(ctx context.Context, b *bot.Bot, update *models.Update) {
			reply, err := model.New(ctx, openai.ChatCompletionNewParams{
				Model: "worker", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(update.Message.Text)},
			})
			if err == nil {
				_, err = b.SendMessage(ctx, &bot.SendMessageParams{ChatID: update.Message.Chat.ID, Text: reply.Choices[0].Message.Content})
			}
			if err != nil {
				log.Fatal(err)
			}
		}))
	if err != nil {
		log.Fatal(err)
	}
	b.Start(context.Background())
}
