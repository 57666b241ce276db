import { mount } from "svelte";
import "../lib/base.css";
import Panel from "./Panel.svelte";

mount(Panel, { target: document.body });
